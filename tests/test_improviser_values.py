"""Values that could be read in two ways. The simulator takes the one that is meant, or makes no call."""

import pytest

from test_improviser import DAY, ask, calls, tool

TOOLS = [
    tool("book_table", "Book a table.", guest="string", time="string", people="integer"),
    tool("set_alarm", "Set an alarm.", time="string"),
    tool("schedule_meeting", "Schedule a meeting.", title="string", day=DAY, time="string"),
    tool("set_reminder", "Set a reminder.", content="string", timestamp="string"),
    tool("get_trains", "Trains that leave a station after a time.", station="string", time="string"),
    tool("convert_length", "Convert a length.", value="number", from_unit=["in", "cm"], to_unit=["in", "cm"]),
    tool("get_rainfall", "The rainfall in a city.", city="string", unit_=["in", "mm"]),
    tool("get_population", "The population of a state.", state=["IN", "OR", "OK", "CA"]),
    tool("get_news", "The news for a country.", country=["us", "it", "de"]),
    tool("set_grade", "Set a student's grade.", student="string", grade=["A", "B", "C"]),
    tool("set_fan", "Set the fan.", mode=["on", "off", "eco"]),
    tool("send_money", "Send money.", recipient="string", amount={"type": "number", "description": "Amount in euros"}),
    tool("charge_card", "Charge a customer's card.", customer_id="integer", amount_cents="integer"),
    tool("set_thermostat", "Set the temperature.", degrees="number"),
    tool("book_room", "Book a hotel room.", guest="string", check_in=DAY, nights="integer"),
    tool("add_to_cart", "Add a product to the cart.", product="string", quantity="integer"),
    tool("buy_clay", "Buy clay in bags of 10 kg.", clay=["stoneware", "porcelain"], bags="integer"),
    tool("unsubscribe", "Unsubscribe from a podcast.", podcast="string"),
    tool("get_best_time", "Your best time in a race.", race=["half_marathon", "marathon"]),
    tool("get_frame_price", "The price of a frame.", width_cm="number", height_cm="number"),
    tool("count_fish", "Count the fish.", pond_="integer"),
    tool("get_water_quality", "The quality of the water in a pond.", pond="integer"),
    tool("list_reminders", "List your reminders."),
    tool("delete_file", "Delete a file.", path="string"),
]


# Each unclear wording stands beside a clear one, which shows that only the difference stops the call.
@pytest.mark.parametrize(
    ("unclear", "clear", "arguments"),
    [
        ("Book a table for Ada at 7:30 for 2", "Book a table for Ada at 7:30 pm for 2", ("Ada", "19:30", 2)),
        ("Set an alarm for 6:30", "Set an alarm for 06:30", ("06:30",)),
        ("Set an alarm for 12:30 at night", "Set an alarm for 10:30 at night", ("22:30",)),
        ("Set an alarm for 13:30 am", "Set an alarm for 12:30 am", ("00:30",)),
        ("Set an alarm for 7am EST", "Set an alarm for 7AM", ("07:00",)),
        ("Evening trains from Leeds after 10:30?", "Evening trains from Leeds after 22:30?", ("Leeds", "22:30")),
        ("How long is 5 cm in total?", "Convert 5 in to cm", (5, "in", "cm")),
        ("What is the population in Texas?", "What is the population of IN?", ("IN",)),
        ("OK, what is the population of Texas?", "What is the population of OK?", ("OK",)),
        ("Show us the news for Spain", "What is the news for the US?", ("us",)),
        ("Is there any news? Show it", "Show the news for country it", ("it",)),
        ("Set a grade for Ada", "Set Ada's grade to A", ("Ada", "A")),
        ("Send Ada 1.000 euros", "Send Ada 1,000 euros", ("Ada", 1000)),
        ("Send Ada 20 bitcoin", "Send Ada 20", ("Ada", 20)),
        ("Send 20 euros from Ada", "Send 20 euros to Ada", ("Ada", 20)),
        ("Charge 20 euros to customer 7", "Charge 500 cents to customer 7", (7, 500)),
        ("Set the temperature between 20 and 22", "Set the temperature to 20", (20,)),
        ("Set the temperature to 20 at night", "Set the temperature to 20", (20,)),
        ("Add 500 g of flour to the cart", "Add 5 apples to the cart", ("apples", 5)),
        ("Buy 20 kg of porcelain", "Buy 2 bags of porcelain", ("porcelain", 2)),
        ("Good morning! How are you doing?", "Good morning! What are my reminders?", ()),
        ("Delete files like notes.txt", "Delete notes.txt", ("notes.txt",)),
        (
            "Book a room for Ada for 2 nights before 2028-03-01",
            "Book a room for Ada for 2 nights on 2028-03-01",
            ("Ada", "2028-03-01", 2),
        ),
    ],
)
def test_it_takes_a_value_only_if_it_is_clear(unclear, clear, arguments):
    assert calls(unclear, tools=TOOLS) == []
    assert [call[1:] for call in calls(clear, tools=TOOLS)] == [arguments]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("What is the rainfall in Oslo?", ("get_rainfall", "Oslo")),
        ("Convert 5 cm to inches", ("convert_length", 5, "cm", "in")),
        ("Set the temperature to 18C", ("set_thermostat", 18)),
        ("Set the temperature to 18°C", ("set_thermostat", 18)),
        ("What is the price of a 40 x 50 cm frame?", ("get_frame_price", 40, 50)),
        ("How much for a 40x50 frame?", ("get_frame_price", 40, 50)),
        ("What is the price of a 400 x 500 mm frame?", ("get_frame_price", 40, 50)),
        ("Turn on the fan", ("set_fan", "on")),
        ("Remind me to call Ada on 2028-03-01 at 9am", ("set_reminder", "call Ada", "2028-03-01T09:00:00")),
    ],
)
def test_a_word_goes_to_the_tool_or_option_that_it_names(prompt, expected):
    assert calls(prompt, tools=TOOLS) == [expected]


def test_it_says_how_to_write_a_time_that_it_cannot_read():
    assert "07:30 or 7:30 pm" in ask("Set an alarm for 6:30", tools=TOOLS).text
    assert "07:30 or 7:30 pm" not in ask("Set an alarm", tools=TOOLS).text


@pytest.mark.parametrize(
    ("turns", "wrong"),
    [
        (["Unsubscribe", "From which podcast?", "The Daily"], ("unsubscribe", "Daily")),
        (["What is my best half marathon?"], ("get_best_time", "marathon")),
        (["Give me the fish count and water quality for pond 10"], ("count_fish",)),
    ],
)
def test_it_does_not_drop_a_part_of_what_was_said(turns, wrong):
    assert wrong not in calls(*turns, tools=TOOLS)


def test_a_number_with_an_optional_argument_of_its_own_does_not_make_a_second_call():
    payment = tool("get_payment", "The monthly payment on a loan.", amount="number", years="integer", balloon_="number")
    made = calls("Monthly payment on $68,000 over 6 years, with a final balloon payment of $10,000?", tools=[payment])
    assert made in ([], [("get_payment", 68000, 6, 10000)])


LIGHT = tool("set_light", "Turn a light on or off.", room="string", state=["on", "off"])
THERMOSTAT = tool("set_thermostat", "Set the temperature of a room.", room="string", degrees="number")
CARD = tool("top_up_card", "Add money to a student's lunch card.", student="string", amount="number")
PAID = tool("mark_paid", "Mark an invoice as paid.", invoice_id="integer")
TRAINS = tool("find_trains", "Find trains between two cities.", origin="string", destination="string", date_=DAY)


@pytest.mark.parametrize(
    ("only_tool", "other", "own", "arguments"),
    [
        (LIGHT, "Turn off the TV", "Turn off the kitchen", ("kitchen", "off")),
        (LIGHT, "Start the dishwasher", "Turn the playroom on", ("playroom", "on")),
        (LIGHT, "Turn on the bedroom heater", "Turn on the bedroom light", ("bedroom", "on")),
        (THERMOSTAT, "Set the fridge to 4 degrees", "Set the bedroom to 20 degrees", ("bedroom", 20)),
        (tool("lock_door", "Lock a door.", door="string"), "Lock the car", "Lock the garage", ("garage",)),
        (tool("add_contact", "Add a contact.", name="string"), "Add milk", "Add Ada", ("Ada",)),
        (tool("remove_user", "Remove a user.", username="string"), "Remove milk", "Remove user ada", ("ada",)),
        (PAID, "The payment bounced for invoice 9, set it to unpaid", "Mark invoice 9 as paid", (9,)),
        (CARD, "Add $10 to Ella's lunch card and $15 to Noah's", "Add $10 to Ella's lunch card", ("Ella", 10)),
        (TRAINS, "Trains from Vienna to Graz tomorrow", "Trains from Vienna to Graz", ("Vienna", "Graz")),
    ],
)
def test_a_tool_is_not_called_for_another_thing_than_its_own(only_tool, other, own, arguments):
    assert calls(other, tools=[only_tool]) == []
    assert [call[1:] for call in calls(own, tools=[only_tool])] == [arguments]


@pytest.mark.parametrize("seat", ["12C", "14F", "3A", "10B"])
def test_a_seat_is_no_temperature(seat):
    assert calls(f"Book seat {seat}", tools=[tool("book_seat", "Book a seat.", seat="string")]) == [("book_seat", seat)]


@pytest.mark.parametrize("text", ["12C is my seat", "14F has more room"])
def test_a_text_that_starts_with_a_seat_is_taken_whole(text):
    note = tool("add_note", "Add a note.", text="string")
    assert calls(f"Add a note saying {text}", tools=[note]) == [("add_note", text)]


@pytest.mark.parametrize("question", ["Where is {}?", "Book {} for brakes"])
@pytest.mark.parametrize("plate", ["KMX 908T", "AB12 XYZ"])
def test_half_of_a_number_plate_is_not_passed(question, plate):
    locate = tool("locate_bike", "Where a bike is.", plate="string")
    book = tool("book_service", "Book a bike into the garage.", plate="string", job=["tyres", "brakes"])
    assert {call[1] for call in calls(question.format(plate), tools=[locate, book])} <= {plate}
    assert [call[1] for call in calls(question.format("AB12"), tools=[locate, book])] == ["AB12"]


@pytest.mark.parametrize("denial", ["Do not", "Don't", "Never", "Please do not"])
def test_forbidding_an_action_asks_for_no_look_up(denial):
    door = tool("get_door_status", "Check whether a door is locked.", door=["front", "back"])
    assert calls(f"{denial} unlock the front door", tools=[door]) == []


def test_a_status_that_is_told_of_another_thing_is_not_set():
    job = tool("set_job_status", "Update a job's status.", job_id="string", status=["open", "delivered", "paid"])
    assert calls("The money for J-311 has finally arrived.", tools=[job]) in ([], [("set_job_status", "J-311", "paid")])
    assert calls("Set job J-311 to delivered", tools=[job]) == [("set_job_status", "J-311", "delivered")]


def test_the_name_of_a_month_gives_its_number():
    total = tool("monthly_total", "The total that you spent in a month.", month="integer", year="integer")
    assert calls("How much did I spend in February 2025?", tools=[total]) == [("monthly_total", 2, 2025)]


def test_an_answer_that_gives_a_name_is_not_taken_whole():
    vote = tool("vote", "Vote for the next book.", member="string", title="string")
    made = calls("I want to vote for Circe", "What is your name?", "I'm Fatima", tools=[vote])
    assert made in ([], [("vote", "Fatima", "Circe")])


def test_it_does_not_look_up_only_the_first_item_of_a_list():
    average = tool("get_average", "Your average in a subject.", subject="string")
    assert len(calls("averages for art, music and computer science", tools=[average])) in (0, 3)
