"""The simulator's own replies: the right call, or none."""

import json
import re
from datetime import date
from functools import cache
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from bedrock_rules import DEFAULT_MODEL
from bedrock_sim.improviser import calls as improviser_calls
from bedrock_sim.improviser import planning
from bedrock_sim.improviser.tools import Tool
from bedrock_sim.improviser.words import PHRASES, index
from helpers import ChatSession, chat, define_tool, generate, get_client, get_current_datetime_schema, show
from helpers.widgets import chat_box
from lessons_run import lesson_path, names_after


def tool(name, description, /, **fields):
    """A field is a type, a list of options or a schema. A name that ends in _ is optional."""
    schemas = {str: lambda kind: {"type": kind}, list: lambda options: {"enum": options}, dict: dict}
    properties = {key.rstrip("_"): schemas[type(field)](field) for key, field in fields.items()}
    schema = {"type": "object", "properties": properties, "required": [key for key in fields if key[-1] != "_"]}
    return {"toolSpec": {"name": name, "description": description, "inputSchema": {"json": schema}}}


DAY = {"type": "string", "format": "date"}
TOOLS = [
    get_current_datetime_schema,
    tool("getWeather", "The weather in a place.", location="string"),
    tool("water_plant", "Water a plant.", plant="string", litres="number"),
    tool("convert_money", "Convert money.", amount="number", from_currency="string", to_currency="string"),
    tool("calculator", "Evaluate arithmetic.", expression="string"),
    tool("subtract", "Subtract b from a.", a="number", b="number"),
    tool("get_order", "Where an order is, and when it will arrive.", order_id="integer"),
    tool("cancel_order", "Cancel an order.", order_id="integer"),
    tool("issue_refund", "Refund money for an order.", order_id="integer", amount="number"),
    tool("set_light", "Switch a room's light on or off.", room=["kitchen", "bedroom"], on="boolean"),
    tool("set_thermostat", "Set the temperature.", degrees="number"),
    tool("book_table", "Book a table.", guest="string", day=DAY, time=["19:00", "21:00"], people="integer"),
    tool("shift_date", "The date some months and days after a date.", day=DAY, months_="integer", days_="integer"),
    tool("add_task", "Add a task to the list.", title="string", due_=DAY),
    tool("set_reminder", "Set a reminder.", content="string", timestamp="string"),
    tool("send_message", "Send a message to a person.", recipient="string", text="string"),
    tool("kg_to_pounds", "Convert kilograms to pounds.", kg="number"),
    tool("set_blinds", "Open or close the blinds.", position=["open", "closed"]),
    tool("average", "The average of some numbers.", numbers={"type": "array", "items": {"type": "number"}}),
]


def ask(*turns, tools=TOOLS, **options):
    roles = ("user", "assistant")
    messages = [{"role": roles[place % 2], "content": [{"text": text}]} for place, text in enumerate(turns)]
    return chat(messages, tools=tools, **options)


def calls(*turns, **options):
    uses = [part["toolUse"] for part in ask(*turns, **options).parts if "toolUse" in part]
    return [(use["name"], *use["input"].values()) for use in uses]


RIGHT = {
    "Order 7 is late, please cancel it": [("cancel_order", 7)],
    "Get order 1010.": [("get_order", 1010)],
    "Quelle heure est-il ?": [("get_current_datetime",)],
    "Give me the time as %H:%M": [("get_current_datetime", "%H:%M")],
    "will it rain in oslo": [("getWeather", "oslo")],
    "What's the weather today in Rio de Janeiro?": [("getWeather", "Rio de Janeiro")],
    "What is the weather in San Francisco, CA?": [("getWeather", "San Francisco, CA")],
    "Quel temps fait-il à Nîmes et à Lyon ?": [("getWeather", "Nîmes"), ("getWeather", "Lyon")],
    "What time is it, and how is the weather in Cork?": [("get_current_datetime",), ("getWeather", "Cork")],
    'Water the "fern" with 500 ml': [("water_plant", "fern", 0.5)],
    "Convert 1,200 USD to EUR": [("convert_money", 1200, "USD", "EUR")],
    "How many euros is $5 million?": [("convert_money", 5_000_000, "USD", "EUR")],
    "What is (12 + 3) * 4?": [("calculator", "(12 + 3) * 4")],
    "What is the average of 2, 4 and 9?": [("average", [2, 4, 9])],
    "Hi, I'm Ada. Where is order #1042?": [("get_order", 1042)],
    "Order 1042 hasn't arrived": [("get_order", 1042)],
    "Refund 20 euros on order 2001": [("issue_refund", 2001, 20)],
    "For order 2001, please refund €20.50": [("issue_refund", 2001, 20.5)],
    "Could you cancel orders 7 and 8?": [("cancel_order", 7), ("cancel_order", 8)],
    "I want order 7 cancelled": [("cancel_order", 7)],
    "is it windy in cape town": [("getWeather", "cape town")],
    "Has anyone touched order 7?": [("get_order", 7)],
    "Add 3 days to 2028-03-03": [("shift_date", "2028-03-03", 3)],
    "Cancel order 7, I don't need it": [("cancel_order", 7)],
    "Check order 7 and then cancel it": [("get_order", 7), ("cancel_order", 7)],
    "Turn the kitchen light on and the bedroom light off": [
        ("set_light", "kitchen", True),
        ("set_light", "bedroom", False),
    ],
    "bedroom light off": [("set_light", "bedroom", False)],
    "Subtract 3 from 10": [("subtract", 10, 3)],
    "Can you turn the bedroom light on?": [("set_light", "bedroom", True)],
    "I paid 3 days ago for order 1042. Where is it?": [("get_order", 1042)],
    "Close the blinds": [("set_blinds", "closed")],
    "Turn the thermostat down to nineteen degrees": [("set_thermostat", 19)],
    "Book a table for Ada on 2028-03-21 at 19:00 for 2": [("book_table", "Ada", "2028-03-21", "19:00", 2)],
    "I'd like a table for two on Friday 10 March 2028 at 9pm. My name is O'Neil.": [
        ("book_table", "O'Neil", "2028-03-10", "21:00", 2)
    ],
    "Prenota un tavolo per Gino il 2028-04-03 alle 21:00 per tre persone": [
        ("book_table", "Gino", "2028-04-03", "21:00", 3)
    ],
    "What date is 1 month before 2028-03-31?": [("shift_date", "2028-03-31", -1)],
    "What is 2 months and 3 weeks before May 4, 2028?": [("shift_date", "2028-05-04", -2, -21)],
    "Add The Godfather to my list": [("add_task", "The Godfather")],
    "Add buy milk to my list": [("add_task", "buy milk")],
    "Add a task called Pay rent, due 2028-05-01": [("add_task", "Pay rent", "2028-05-01")],
    "Set a reminder to shop on 2028-05-01 at 9am": [("set_reminder", "shop", "2028-05-01T09:00:00")],
    "Tell Bob that I can't cancel order 5": [("send_message", "Bob", "I can't cancel order 5")],
}
NO_CALL = [
    # Nothing is asked that a tool offers.
    "Bonjour !",
    "Where is it?",
    "Lovely weather we are having",
    "Write a poem about my city",
    "Escalate order 1043",
    "Cancel the gift wrap on order 1043",
    "Cancel the table for Ada on 2028-03-03 at 19:00 for 4 people",
    "Send Ada flowers",
    "Pay order 7",
    "Turn on the garage light",
    # An action is denied, asked about, told of, or made to depend on something.
    "Please don't cancel order 1043",
    "Cancel order 1043. No, wait.",
    "Is the bedroom light on?",
    "bedroom light on?",
    "Are the blinds open?",
    "How do I cancel order 1043?",
    "Can I cancel order 1043?",
    "Cancel order 1043? What would that do?",
    "Did you check order 7 and cancel it?",
    "I turned the kitchen light off",
    "Cancel order 1043 if it is late",
    "If it rains in Oslo, turn on the kitchen light",
    "Cancel order 1043 tomorrow",
    # A value is missing, left over, or could go to two places.
    "What is the weather?",
    "What is the weather in July?",
    "Refund 20 2001",
    "Refund up to 20 euros on order 2001",
    "Refund 20 euros on orders 7 and 8",
    "Cancel 3 orders",
    "Book a table for dinner on 2028-03-10 at 19:00 for 4 people",
    "Add that to my list",
    "Add Alien and Heat to my list",
    "Cancel my order for 2",
    "Add a task to buy flowers 2 days before 2028-03-03",
    "Book table 3 for Ada on 2028-03-10 at 19:00",
    "Cancel order 7 or 8",
    "Convert 150 pounds to kg",
    "Turn the thermostat up by 2 degrees",
    "Book a table for Ada on the 21st at 19:00 for 4 people",
    "Book a table for Ada on 2028-02-30 at 19:00 for 4 people",
    "Book a table for Ada on Monday 2028-03-10 at 19:00 for 4 people",
    "Book a table for Ada on 2028-03-10 at 20:00 for 4 people",
    "Set a reminder to shop from Woodgrove in 5 days.",
    "Don't do any of this. " + "Well. " * 200 + "Cancel order 1043",
]


@pytest.mark.parametrize("prompt", RIGHT)
def test_it_makes_the_call_that_is_asked_for(prompt):
    assert calls(prompt) == RIGHT[prompt]


@pytest.mark.parametrize("prompt", NO_CALL, ids=lambda prompt: prompt[:70])
def test_it_does_not_guess(prompt):
    assert calls(prompt) == []


DESCRIBED = [
    tool("air_quality", "Get a city's pollution. Use it for smog. Do not use it for the weather.", city="string"),
    tool("find_restaurants", "Find restaurants in a city. It cannot book.", city="string"),
    tool("get_invoice", "Use this tool to fetch an invoice. To pay one, call pay_bill.", invoice_id="integer"),
    tool("leave_class", "Take a member off a class. Use it when they ask to quit.", class_id="integer"),
    tool("move_booking", "Move a booking. Never use it to cancel one.", booking_id="integer", day=DAY),
    tool("order_food", "Order food to a room. Do not use it for towels.", room_number="integer", item="string"),
    tool("exchange_rate", "Get the rate between two currencies.", from_currency="string", to_currency="string"),
    tool("list_loans", "List what a member has borrowed.", member_id="integer"),
    tool(
        "shift_date",
        "Move a date forwards or back. Do not use it to move a booking.",
        day={"type": "string", "description": "As YYYY-MM-DD."},
        days_="integer",
        weeks_="integer",
    ),
]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Is there smog in Delhi?", [("air_quality", "Delhi")]),
        ("What's the weather in Delhi?", []),
        ("Find restaurants in Austin", [("find_restaurants", "Austin")]),
        ("Book a restaurant in Austin", []),
        ("When is invoice 8 due?", [("get_invoice", 8)]),
        ("Pay invoice 8", []),
        ("Quit class 3", [("leave_class", 3)]),
        ("Did I quit class 3?", []),
        ("Change booking 5 to 2028-03-03", [("move_booking", 5, "2028-03-03")]),
        ("Cancel booking 5 on 2028-03-03", []),
        ("Order soup for room 4", [("order_food", 4, "soup")]),
        ("Order towels for room 4", []),
        ("What is the exchange rate from EUR to CHF?", [("exchange_rate", "EUR", "CHF")]),
        ("Show loan 88", []),
        ("What date is 3 weeks before 2028-03-03?", [("shift_date", "2028-03-03", -3)]),
    ],
)
def test_it_reads_when_to_use_a_tool_and_when_not_to(prompt, expected):
    assert calls(prompt, tools=DESCRIBED) == expected


CLUB = [
    tool("register_player", "Add a player to a team.", player_name="string", team="string"),
    tool("assign_coach", "Assign a coach.", coach="string", pupil="string"),
    tool("start_parking", "Pay for parking.", plate="string", minutes="integer"),
    tool("pay_contact", "Send money to a contact.", contact="string", amount="number"),
    tool("order_seeds", "Order packets of seeds.", variety="string", packets="integer"),
    tool("buy_shares", "Buy shares.", ticker="string", quantity="integer"),
    tool("set_status", "Set your status.", status="string"),
    tool("pause_plan", "Pause a plan.", plan_id="integer", months="integer"),
    tool("return_book", "Return a borrowed book.", loan_id="integer"),
    tool("add_comment", "Add a comment to a job.", job_id="string", comment="string"),
    tool("send_email", "Send an email.", email="string", subject="string", body="string"),
    tool("play_song", "Play a song.", title="string"),
    tool("check_in", "Check a guest in.", booking_id="integer"),
    tool("record_weight", "Record a pet's weight.", pet="string", weight="number", unit=["kg", "lb"]),
    tool("get_vaccinations", "List a pet's vaccinations.", pet_name="string"),
    tool("get_sales", "Get the sales between two dates.", start_date=DAY, end_date=DAY),
]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Register Priya Nair for the Falcons", [("register_player", "Priya Nair", "Falcons")]),
        ("Assign Priya Nair to Tom", [("assign_coach", "Priya Nair", "Tom")]),
        ("Assign coach Priya to Tom", [("assign_coach", "Priya", "Tom")]),
        ("Pay for an hour of parking", []),
        ("Pay for half an hour of parking for XJD554", [("start_parking", "XJD554", 30)]),
        ("Send $25 to Lena", [("pay_contact", "Lena", 25)]),
        ("Send $25 for Netflix", []),
        ("Order 3 packets of kale", [("order_seeds", "kale", 3)]),
        ("Order 3 large packets", []),
        ("Buy $500 of MSFT", []),
        ("Set a timer", []),
        ("Pause plan 9 for 2 months", [("pause_plan", 9, 2)]),
        ("Pause plan 9 in 2 months", []),
        ("Return loan 5", [("return_book", 5)]),
        ("Did I return loan 5?", []),
        ("Check booking 12", []),
        ("Can you check booking 7?", []),
        ("Add a short comment to R-204", []),
        ("Add a comment to R-204: ring and get a date", [("add_comment", "R-204", "ring and get a date")]),
        ('Email li@example.org with subject "Hi" and body "Bye"', [("send_email", "li@example.org", "Hi", "Bye")]),
        ("Play Kind of Blue", [("play_song", "Kind of Blue")]),
        ("Record a weight of 23 pounds for Rex", [("record_weight", "Rex", 23, "lb")]),
        ("When was my cat Luna vaccinated?", [("get_vaccinations", "Luna")]),
        ("Show the sales between 2028-03-01 and 2028-03-15", [("get_sales", "2028-03-01", "2028-03-15")]),
    ],
)
def test_an_action_needs_firmer_evidence_than_a_look_up(prompt, expected):
    assert calls(prompt, tools=CLUB) == expected


@pytest.mark.parametrize(
    ("when", "today", "saved"),
    [
        ("tomorrow", "2028-02-28, Monday", ["2028-02-29"]),
        ("today", "2028-02-28", ["2028-02-28"]),
        ("on Saturday", "2028-02-28", ["2028-03-04"]),
        ("on Monday", "2028-02-28", []),
        ("next Friday", "2028-02-28", []),
        ("every Friday", "2028-02-28", []),
        ("a week from tomorrow", "2028-02-28", []),
        ("tomorrow", "It is Monday.", []),
        ("tomorrow", "9999-12-31", []),
    ],
)
def test_a_day_such_as_tomorrow_is_counted_from_what_a_tool_says(when, today, saved):
    days = []

    @define_tool
    def get_today():
        """Get today's date."""
        return today

    @define_tool
    def add_reminder(day: date, text: str):
        """Store a reminder."""
        days.append(str(day))

    generate(f"Remind me to buy flowers {when}", tools=[get_today, add_reminder])
    assert days == saved


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["Cancel my order", "Which?", "It's 1043"], [("cancel_order", 1043)]),
        (["Cancel my order", "Which?", "Order 1043"], [("cancel_order", 1043)]),
        (["Cancel my order", "Which?", "Order 7", "Done.", "Order 8"], [("get_order", 8)]),
        (["Refund my order", "Which?", "Order 7", "How much?", "20 euros"], [("issue_refund", 7, 20)]),
        (["Send Ada a message", "Saying?", "Lunch is ready"], [("send_message", "Ada", "Lunch is ready")]),
        (["Weather in Oslo?", "Clear.", "And in Cairo?"], [("getWeather", "Cairo")]),
        (["Cancel my order", "Which?", "Where is order 7?"], [("get_order", 7)]),
        (["Cancel my order", "Which?", "Not 1043"], []),
        (["Cancel my order", "Which?", "Forget it", "Fine.", "1043"], []),
        (["Don't cancel my order", "Fine.", "It's 1043"], []),
        (["Cancel order 7", "Done.", "And 8"], []),
        (["Cancel order 7", "Done. Anything else?", "ok"], []),
        (["Where is order 7?", "On its way.", "Cancel it"], [("cancel_order", 7)]),
        (["Turn on the kitchen light", "Done.", "Turn it off"], [("set_light", "kitchen", False)]),
        (["Add a task", "Which?", "what can you do"], []),
        (["Add a task", "Which?", "I changed my mind"], []),
        (["Weather in Oslo?", "Clear.", "Thanks Claude!"], []),
    ],
)
def test_it_takes_the_answer_to_its_own_question(turns, expected):
    assert calls(*turns) == expected


@pytest.mark.parametrize(
    ("prompt", "says", "gap", "expected"),
    [
        ("Refund order 2001", "I understood: order_id=2001. What should I use for amount?", "20", (2001, 20)),
        ("Cancel order 1043 tomorrow", "I cannot tell what to do with: tomorrow.", "", (1043,)),
        ("Quel temps fait-il ?", "Que dois-je utiliser pour location ?", "a=b, c", ("a=b, c",)),
        ("Turn on the garage light", "room (kitchen / bedroom)", "kitchen", (True, "kitchen")),
    ],
)
def test_it_says_what_it_understood_and_shows_a_wording_that_works(prompt, says, gap, expected):
    text = ask(prompt).text
    assert says in text
    wording = re.search(r"(Call (\w+).*)\)$", text)
    assert calls(wording[1].replace("...", gap)) == [(wording[2], *expected)]


@pytest.mark.parametrize(
    ("orders", "cancelled"),
    [
        ({"orders": [{"order_id": 7}]}, [7]),
        ([{"id": 7}], [7]),
        ([{"order_id": 7}, {"order_id": 8}], []),
        ("Order 7 was placed on Monday", []),
    ],
)
def test_an_id_comes_from_a_field_of_a_result_and_is_never_the_whole(orders, cancelled):
    done = []

    @define_tool
    def list_orders(email: str):
        """List a customer's orders."""
        return orders

    @define_tool
    def cancel_order(order_id: int):
        """Cancel an order."""
        done.append(order_id)

    result = generate("Cancel the latest order for ana@example.com", tools=[list_orders, cancel_order])
    assert done == cancelled
    assert "list_orders(ana@example.com) says" in result.text


def answer_to(result):
    @define_tool
    def list_bookings():
        """List the bookings."""
        if isinstance(result, Exception):
            raise result
        return result

    return generate("List the bookings", tools=[list_bookings]).text


ADA = {"guest": "Ada", "day": "2028-03-03"}


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("Nobody has booked.", "says: Nobody has booked."),
        ("[Closed] until May", "says: [Closed] until May"),
        (0, "says: 0"),
        ([], "says: none"),
        (ADA, "says: guest: Ada, day: 2028-03-03"),
        ({"free": [1, 2], "open": False, "note": None}, "says: free: (1, 2), open: no, note: none"),
        ([ADA], "says:\n- guest: Ada, day: 2028-03-03"),
        ({"bookings": [ADA, {"guest": "Bo"}]}, "says:\nbookings:\n- guest: Ada, day: 2028-03-03\n- guest: Bo"),
        (ValueError("The diary is closed."), "failed: The diary is closed."),
        (KeyError("day"), "failed: KeyError"),
    ],
)
def test_its_answer_repeats_a_result_in_plain_lines(result, expected):
    assert answer_to(result) == f"list_bookings {expected}"


def test_a_long_result_ends_at_a_whole_item_and_counts_the_rest():
    _, _, *rows, last = answer_to({"bookings": [ADA] * 50}).splitlines()
    assert set(rows) == {"- guest: Ada, day: 2028-03-03"}
    assert last == f"… and {50 - len(rows)} more."
    assert answer_to("word " * 500).endswith(" word …")


def test_two_tools_that_fit_equally_well_are_both_named_and_neither_is_called():
    twins = [tool(f"get_{name}", f"Order {name}.", order_id="integer") for name in ("info", "data")]
    reply = ask("Where is the parcel for order 1001?", tools=twins)
    assert "get_info" in reply.text and "fits just as well: get_data" in reply.text
    assert calls("Where is order 1001?", tools=twins) == []


def test_it_invents_a_value_only_when_forced():
    assert calls("Hello", tool_choice="getWeather") == [("getWeather", "unknown")]
    assert calls("Lovely weather we are having", tool_choice="getWeather") == [("getWeather", "unknown")]
    assert len(calls("Hello", tool_choice="any")) == 1


class Stay(BaseModel, extra="forbid"):
    start: date
    nights: int


@define_tool
def book_room(stay: Stay, size: Literal["single", "double"], breakfast: bool = True) -> str:
    """Book a hotel room."""
    return "Booked"


def test_it_fills_nested_arguments_and_an_output_schema():
    prompt = "Book a double room from 2028-08-10 for a week, no breakfast"
    stay = {"start": "2028-08-10", "nights": 7}
    assert calls(prompt, tools=[book_room]) == [("book_room", stay, "double", False)]
    shape = {"type": "json_schema", "structure": {"jsonSchema": {"schema": json.dumps(Stay.model_json_schema())}}}
    messages = [{"role": "user", "content": [{"text": prompt}]}]
    reply = get_client().converse(modelId=DEFAULT_MODEL, messages=messages, outputConfig={"textFormat": shape})
    assert json.loads(reply["output"]["message"]["content"][0]["text"]) == stay


def test_the_card_says_why_and_keeps_it_as_text():
    view = show(ask('Send Ada the message "<img src=x>"'))
    why = re.search(r"<details[^>]*><summary[^>]*>Why the simulator.*?</details>", view._repr_html_(), re.DOTALL)[0]
    assert "send_message matches these words: Send, message." in why
    assert "recipient = &#34;Ada&#34; comes from “Send Ada”." in why
    assert "&lt;img" in why and "<img" not in why
    assert show(ask("Weather in Paris and Rome?"))._repr_html_().count("location = &#34;Rome&#34; comes from") == 1
    assert "is a placeholder" in show(ask("Hello", tool_choice="getWeather"))._repr_html_()


def test_the_card_says_when_only_a_value_points_to_the_tool():
    reply = ask("What is ada@example.com?", tools=[tool("lookup_user", "Look up a user.", email="string")])
    assert "No word points to lookup_user" in show(reply)._repr_html_()


@pytest.mark.parametrize("question", ["What time is it?", "Who is winning?", "What do I need?"])
def test_a_tool_that_no_word_or_value_points_to_is_not_called(question):
    assert calls(question, tools=[tool("helper_2", "Does the thing.")]) == []


def test_a_loop_and_a_chat_say_why_too():
    prompt = "Book a single room from 2028-08-10 for 2 nights"
    box = chat_box(ChatSession(tools=[book_room]))
    box.say(prompt)
    for html in (box.screen.value, show(generate(prompt, tools=[book_room]))._repr_html_()):
        assert html.count("stay.nights = 2 comes from “2 nights”.") == 1


def test_each_idiom_of_the_vocabulary_is_one_token():
    idioms = [word for table in ("groups", "same", "points_to") for word in index(table) if "_" in word]
    assert [idiom for idiom in idioms if len(planning.tokenize(("", idiom.replace("_", " ") + " x"))) != 2] == []


def test_every_language_has_every_phrase():
    assert PHRASES["en"].keys() == PHRASES["fr"].keys() == PHRASES["it"].keys()


WORDS = sorted({word for prompt in [*RIGHT, *NO_CALL] for word in prompt.split()})
PROMPTS = st.text(min_size=1).filter(str.strip) | st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join)
FIELD = st.fixed_dictionaries(
    {},
    optional={
        "type": st.sampled_from(["string", "array", "object", "number", "boolean", ["null", "integer"]]),
        "enum": st.lists(st.none() | st.integers() | st.text(max_size=5) | st.just({"a": []}), min_size=1, max_size=1),
        "$ref": st.just("#"),
    },
)


@given(PROMPTS, st.sampled_from(["auto", "any", "odd"]), st.dictionaries(st.sampled_from(["a", "city", "date"]), FIELD))
def test_any_prompt_and_schema_get_the_same_reply_twice(prompt, choice, fields):
    first, second = (ask(prompt, tools=[tool("odd", "Odd.", **fields), *TOOLS], tool_choice=choice) for _ in range(2))
    assert first == second and first.parts


FRAMES = [
    "Don't {}",
    "Never {}",
    "Should I {}?",
    "Why did you {}?",
    "She will {}",
    "I forgot to {}",
    "{} unless I object",
    "{} - just kidding",
    # The other part would be a look-up by itself.
    "{}, if order 8 has arrived",
    "{}, but only if order 8 is late",
    "{}. No wait, where is order 7?",
    "{}. Actually no, check order 7",
    "Don't check order 8 and {}",
    "Did you check order 8 and {}?",
]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    "order", ["cancel order 7", "refund 20 euros on order 7", "turn off the kitchen light", 'send Ada "Hi"']
)
def test_an_order_that_is_denied_or_in_doubt_is_not_carried_out(frame, order):
    assert calls(order) != []
    assert {name for name, *_ in calls(frame.format(order))} <= {"get_order"}


RISKY = [
    *TOOLS,
    tool("clear_history", "Delete all of the browsing history."),
    tool("delete_note", "Delete a note.", note_id="integer"),
    tool("create_album", "Create an album.", name="string"),
    tool("set_lock", "Lock or unlock a door.", door=["front", "back"], locked="boolean"),
    tool("preheat", "Heat the oven.", celsius="integer", fan_="boolean"),
]


@pytest.mark.parametrize(
    ("plain", "near_miss"),
    [
        ("Delete my history", "Delete today's history"),
        ("Delete note 5", "Delete note 5?"),
        ("Delete note 5", "Delete note 5? Thanks."),
        ("Create an album called Lisbon", "Delete the album called Lisbon"),
        ("Create an album called Lisbon", "Create a playlist called Lisbon"),
        ("Would you refund 20 euros on order 7?", "How much would you refund on order 7, 20 euros?"),
        ("I would like to cancel order 7", "I would like to know how to cancel order 7"),
        ("Can you turn the bedroom light on?", "Can you check the bedroom light is on?"),
        ("Cancel order 7", "My friend said cancel order 7"),
        ("Refund 20 euros on order 7", "Refund 20 euros on order 7 when it arrives"),
        ("Set the thermostat to 2 degrees", "Turn the thermostat up by 2 degrees"),
        ("Set the thermostat to 2 degrees", "Set the thermostat 2 degrees higher"),
        ("Set the thermostat to -5", "Set the thermostat to minus 5"),
    ],
)
def test_no_weight_can_carry_out_a_near_miss(plain, near_miss, monkeypatch):
    assert calls(plain, tools=RISKY) != []
    writes = {spec["toolSpec"]["name"] for spec in RISKY if Tool(spec["toolSpec"]).writes}
    monkeypatch.setattr(planning, "is_trusted", lambda reading: True)
    monkeypatch.setattr(improviser_calls, "understand", planning.understand.__wrapped__)
    assert writes.isdisjoint(name for name, *_ in calls(near_miss, tools=RISKY))


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Unlock the back door", [("set_lock", "back", False)]),
        ("Lock the front door", [("set_lock", "front", True)]),
        ("Preheat the oven to 190 with the fan off", [("preheat", 190, False)]),
        ("Add a task to water the plants every day", []),
        ("Tell Ada I am late", [("send_message", "Ada", "I am late")]),
        ("Count back ten days from 2028-03-04, what date is that?", []),
        ("Use the getWeather tool now", []),
        ("Call the get_current_datetime tool, and say what you got.", [("get_current_datetime",)]),
        ("Call the clear_history tool only when I say so.", []),
    ],
)
def test_it_keeps_the_direction_and_the_conditions_of_a_request(prompt, expected):
    assert calls(prompt, tools=RISKY) == expected


@pytest.mark.parametrize(
    "prompt", ["What's 7 times 9?", "What's 15% of 80?", "What is 12 plus 13?", "What is 100 / 4?"]
)
def test_it_does_no_other_sum_than_the_one_that_is_asked_for(prompt):
    subtract = tool("subtract", "Take y from x.", x="number", y="number")
    tip = tool("calculate_tip", "The tip on a bill.", bill="number", rate_="number")
    assert calls(prompt, tools=[subtract]) == []
    assert "%" in prompt or calls(prompt, tools=[tip]) == []


LISTS = [
    tool("get_today", "Get today's date."),
    tool("add_reminder", "Store a reminder.", day=DAY, text="string"),
    tool("add_item", "Add an item to the shopping list.", item="string", quantity_="integer"),
]
NOTED = {
    "Remind me to buy flowers on 2028-02-29": [("add_reminder", "2028-02-29", "buy flowers")],
    "Remind me to call Mum on 2028-02-29": [("add_reminder", "2028-02-29", "call Mum")],
    "Add bread and honey to the list": [("add_item", "bread"), ("add_item", "honey")],
    "Add bread, 3 onions and honey to the list": [],
}


@pytest.mark.parametrize("prompt", NOTED)
def test_a_text_is_cut_where_it_ends_and_a_number_stays_with_its_item(prompt):
    assert calls(prompt, tools=LISTS) == NOTED[prompt]


WHEN = {"type": "string", "description": "As YYYY-MM-DD HH:MM."}
GAMES = [
    tool("roll_dice", "Roll some dice.", sides="integer", count_="integer"),
    tool("set_reminder", "Set a reminder.", text="string", when=WHEN),
    tool("rate_order", "Rate an order.", order_id="integer", stars="integer"),
    tool("rename_ticket", "Change a ticket's title.", ticket_id="integer", title="string"),
    tool("get_loan", "Look up a loan and its due date.", loan_id="integer"),
    tool("waive_fine", "Waive a fine on a loan.", loan_id="integer", amount="number", reason_=["illness", "error"]),
    tool("class_average", "Get the class average in a subject.", subject=["math", "english"]),
    tool("add_to_watchlist", "Add a film to the watchlist.", title="string"),
    tool("enable_roaming", "Enable roaming in a country.", country="string"),
    tool("set_heating", "Set the heating.", degrees="number"),
    tool("buy_shares", "Buy shares.", ticker="string", shares="integer"),
    tool("sell_shares", "Sell shares.", ticker="string", shares="integer"),
    tool("get_hire", "Look up a hire: its fee and its end date.", hire_id="integer"),
    tool("end_hire", "End a hire.", hire_id="integer"),
    tool("add", "Add two numbers.", a="number", b="number"),
    tool("register_pet", "Register a pet.", name="string", age_="integer"),
    tool("list_inventory", "List what the player carries."),
]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["Roll a d20"], [("roll_dice", 20)]),
        (["Remind me to pay rent on 2028-06-01 at 9am"], [("set_reminder", "pay rent", "2028-06-01 09:00")]),
        (["Remind me to pay rent", "When?", "2028-06-01 at 9am"], [("set_reminder", "pay rent", "2028-06-01 09:00")]),
        (["Rate order 1877 five stars"], [("rate_order", 1877, 5)]),
        (["Rename ticket 907 to Printer jams at night"], [("rename_ticket", 907, "Printer jams at night")]),
        (["I borrowed an atlas 5 weeks ago, loan 7650, and I think it is due"], [("get_loan", 7650)]),
        (["Waive 4 dollars on loan 7650"], [("waive_fine", 7650, 4)]),
        (["Set the heating up to 23 degrees"], [("set_heating", 23)]),
        (["I want to sell some INTC", "How many shares?", "20"], [("sell_shares", "INTC", 20)]),
        (["Is the class average higher in math or english?"], []),
        (["Add Pride and Prejudice to my watchlist"], []),
        (["Disable roaming in Japan"], []),
        (["Love it. Add it to my watchlist"], []),
        (["Register a pet", "What is its name?", "a.okafor"], [("register_pet", "a.okafor")]),
        (["End hire 319"], [("end_hire", 319)]),
        (["What is 3 plus 4?"], [("add", 3, 4)]),
        (["What is the average of 30 and 45?"], []),
        (["Register Una and Felix, two rabbits"], []),
        (["Waive 4 dollars on loan 7650, she was unwell"], []),
        (["This game is creepier than I expected"], []),
    ],
)
def test_it_keeps_each_value_whole_and_in_the_form_that_the_tool_wants(turns, expected):
    assert calls(*turns, tools=GAMES) == expected


@pytest.mark.parametrize(
    ("name", "description", "writes"),
    [
        ("vehicle_set_locks", "Lock or unlock the doors.", True),
        ("irrigate", "Water a field for some minutes.", True),
        ("voidInvoice", "Voids an invoice.", True),
        ("order_status", "Where an order is.", False),
        ("share_price", "Get the latest price of a share.", False),
        ("add_days", "Calculate the date some days after another.", False),
    ],
)
def test_it_tells_from_its_words_whether_a_tool_changes_something(name, description, writes):
    assert Tool(tool(name, description, value="integer")["toolSpec"]).writes is writes


def test_a_shared_verb_does_not_turn_a_preposition_into_a_switch():
    sprinkler = tool("set_sprinkler", "Turn a sprinkler on or off.", zone=["orchard", "lawn"], on="boolean")
    made = calls("Turn off the sprinklers in the orchard and on the lawn.", tools=[sprinkler])
    assert made in ([], [("set_sprinkler", "orchard", False), ("set_sprinkler", "lawn", False)])


ACCOUNT = ["savings", "checking"]
DESK = [
    tool("renew_loan", "Renew a loan.", loan_id="integer", weeks="integer"),
    tool("cancel_booking", "Cancel a booking.", booking_id="integer"),
    tool("get_booking", "Get a booking.", booking_id="integer"),
    tool("book_stay", "Book a stay.", check_in=DAY, check_out=DAY),
    tool("list_loans", "List what a member has.", member_id="string"),
    tool("return_book", "Return a book.", book_id="string"),
    tool("record_win", "Record who won a game.", game="string", winner="string"),
    tool("book_tickets", "Book tickets for a film.", film="string", tickets="integer"),
    tool("list_fines", "List the fines of a car.", plate="string"),
    tool("pay_fine", "Pay a fine.", fine_id="string"),
    tool("appeal_fine", "Appeal a fine.", fine_id="string", reason="string"),
    tool("enrol", "Register a student for a course.", student_id="string", course_code="string"),
    tool("reserve_seat", "Reserve a seat.", seat="integer"),
    tool("complete_task", "Mark a task as done.", task_id="integer"),
    tool("add_item", "Add an item to the list.", item="string"),
    tool("remove_item", "Remove an item from the list.", item="string"),
    tool("add_contact", "Add a contact.", name="string", group_=["friends", "work"]),
    tool("turn_on_light", "Turn on a light.", room="string"),
    tool("turn_off_light", "Turn off a light.", room="string"),
    tool("get_weather", "Get the weather.", city="string"),
    tool("transfer", "Transfer money.", from_account=ACCOUNT, to_account=ACCOUNT, amount="number"),
    tool("pay_person", "Pay a person.", payee="string", amount="number", reference_="string"),
    tool("create_invoice", "Create an invoice.", client="string", amount="number", currency_=["USD", "EUR"]),
    tool("set_price", "Set the price of a product.", sku="string", price="number"),
    tool("set_heating", "Set the heating.", degrees="number"),
    tool("set_alarm", "Set an alarm.", time={"type": "string", "description": "As HH:MM."}),
    tool("send_text", "Send a text.", to="string", message="string"),
    tool("send_reminder", "Send a reminder of a visit.", visit_id="integer", hours_before="integer"),
]
AT_THE_DESK = {
    "Book a stay, arriving 8 May 2028 and leaving 9 May 2028": [("book_stay", "2028-05-08", "2028-05-09")],
    "Change the price of HAT-2 from 18 to 15": [("set_price", "HAT-2", 15)],
    "Set an alarm for 7:30 in the evening": [("set_alarm", "19:30")],
    "Send a reminder 2 hours before visit 356": [("send_reminder", 356, 2)],
    "Create an invoice for Keller for 120 euros": [("create_invoice", "Keller", 120, "EUR")],
    "Add Van der Berg to my contacts": [("add_contact", "Van der Berg")],
    "Turn on the hall light": [("turn_on_light", "hall")],
    "Turn the hall light off": [("turn_off_light", "hall")],
    "Weather in Oslo or Rome?": [("get_weather", "Oslo"), ("get_weather", "Rome")],
    "Booking 12 is 3 days late": [("get_booking", 12)],
    "Send a text to Fay|Saying?|See you at the station": [("send_text", "Fay", "See you at the station")],
}


@pytest.mark.parametrize("turns", AT_THE_DESK)
def test_a_value_keeps_its_side_its_sign_and_all_of_its_words(turns):
    assert calls(*turns.split("|"), tools=DESK) == AT_THE_DESK[turns]


@pytest.mark.parametrize(
    "turns",
    [
        "Renew loan 4 in 2 weeks",
        "Cancel the booking for 3",
        "Cancel one of the bookings",
        "Cancel every booking apart from booking 3",
        "Cancel booking 4 or 5",
        "Cancel booking 4|Done.|And 8",
        "Reserve 3 seats",
        "Set an alarm for 12 in the evening",
        "Please duplicate task 5",
        "Sounds tasty. Add it to my list",
        "Remove everything",
        "Send a text to Fay|Saying?|hang on, let me think",
        "I like Oslo",
        "Reserve the cheap one",
        "What does member M51 have?|Emma, which is book B409.|Return it",
    ],
)
def test_no_weight_can_make_a_call_that_leaves_out_what_matters(turns, monkeypatch):
    monkeypatch.setattr(planning, "is_trusted", lambda reading: True)
    monkeypatch.setattr(improviser_calls, "understand", planning.understand.__wrapped__)
    assert calls(*turns.split("|"), tools=DESK) == []


@pytest.mark.parametrize(
    ("turns", "right"),
    [
        ("Transfer $300 to savings|From which account?|checking", ("transfer", "checking", "savings", 300)),
        ("Pay Oskar 600, reference rent", ("pay_person", "Oskar", 600, "rent")),
        ("It is 5 degrees outside, set the heating to 22", ("set_heating", 22)),
        ("Record a win for Elsa|In which game?|yahtzee", ("record_win", "yahtzee", "Elsa")),
        ("I'd like to see Paddington in Peru. Four tickets please.", ("book_tickets", "Paddington in Peru", 4)),
        ("Fines for MPL763|One is unpaid: F-455.|Pay it", ("pay_fine", "F-455")),
        ("Appeal F-902 because the meter was broken", ("appeal_fine", "F-902", "the meter was broken")),
        ("Register S39104 for CS150", ("enrol", "S39104", "CS150")),
        ("Add an item|Which?|a watering can", ("add_item", "a watering can")),
        ("Add Noah to my contacts", ("add_contact", "Noah")),
    ],
)
def test_it_makes_the_right_call_or_none(turns, right):
    assert calls(*turns.split("|"), tools=DESK) in ([], [right])


def test_two_names_are_not_shared_out_between_two_actions():
    tools = [
        tool("add_guest", "Put a person on the guest list.", name="string"),
        tool("assign_table", "Seat a guest at a table.", name="string", table="integer"),
    ]
    assert "add_guest" not in [name for name, *_ in calls("Put Jack Doyle and Erin Doyle at table 4.", tools=tools)]


@pytest.mark.parametrize("later", ["ok", "Thanks!", "Bob", "Please"])
def test_a_question_mark_in_a_result_does_not_reopen_an_action(later):
    sent = []

    @define_tool
    def send_message(recipient: str, text: str):
        """Send a message to a person."""
        sent.append((recipient, text))
        return "Sent. Anything else?"

    session = ChatSession(tools=[send_message])
    session.send("Send a message to Ada")
    session.send("Lunch is ready")
    session.send(later)
    assert sent == [("Ada", "Lunch is ready")]


def test_it_names_no_tool_that_the_question_has_nothing_to_do_with():
    for later in ("thanks!", "Is there a menu?"):
        assert "closest tool" not in ask("Weather in Oslo?", "Clear.", later).text


@cache
def lesson(number):
    """A lesson's text, and the names that its code defines."""
    return lesson_path(number).read_text("utf-8"), names_after(number)


@pytest.mark.parametrize(
    ("number", "tools", "prompts", "expected"),
    [
        ("00", "[clock]", ["Che ore sono?"], [("get_current_datetime",)]),
        ("03", "[get_current_datetime_schema, weather]", ["Che tempo fa a Milano?"], [("get_weather", "Milano")]),
        (
            "03",
            "[get_current_datetime_schema, weather]",
            ["What is the weather in Paris and Rome?"],
            [("get_weather", "Paris"), ("get_weather", "Rome")],
        ),
        ("06", "tools", ["Do I need an umbrella?"], [("get_user_city",)]),
        ("07", "[switch_light]", ["Spegni la luce in cucina"], [("switch_light", "kitchen", False)]),
        (
            "08",
            "[get_weather, get_population]",
            ["Weather and population in Oslo?"],
            [("get_weather", "Oslo"), ("get_population", "Oslo")],
        ),
        ("08", "[get_weather]", ["Weather in Oslo?", "Clear.", "And in Cairo?"], [("get_weather", "Cairo")]),
        ("12", "TOOLS", ["Which tables are free on 2028-03-03 at 19:00?"], [("free_tables", "2028-03-03", "19:00")]),
        (
            "12",
            "TOOLS",
            ["Book a table for Ada on 2028-03-03 at 19:00 for 4 people."],
            [("book_table", "Ada", "2028-03-03", "19:00", 4)],
        ),
        ("12", "TOOLS", ["Remind me to buy flowers on 2028-03-02."], [("add_reminder", "2028-03-02", "buy flowers")]),
        ("12", "TOOLS", ["Move booking 1 to 2028-03-04 at 21:00."], [("move_booking", 1, "2028-03-04", "21:00")]),
        ("12", "TOOLS", ["Cancel booking 2."], [("cancel_booking", 2)]),
        ("12", "TOOLS", ["List the bookings."], [("list_bookings",)]),
    ],
)
def test_what_a_lesson_suggests_works(number, tools, prompts, expected):
    text, names = lesson(number)
    assert prompts[-1] in text
    assert calls(*prompts, tools=eval(tools, names)) == expected


def test_another_order_is_not_taken_for_an_answer():
    assert calls("Cancel my booking", "Which one?", "Please duplicate booking 1", tools=DESK[1:2]) == []


def test_it_takes_the_answer_to_a_request_that_has_no_verb():
    tools = [
        tool("buy_tickets", "Buy tickets for a show.", show="string", tickets="integer", area=["stalls", "circle"])
    ]
    question = ask("3 tickets for Matilda", tools=tools).text
    assert "What should I use for area" in question
    assert calls("3 tickets for Matilda", question, "circle", tools=tools) == [("buy_tickets", "Matilda", 3, "circle")]


def test_it_asks_no_question_whose_answer_would_not_be_enough():
    text = ask("Cancel one of the bookings", tools=DESK).text
    assert "I found no value for booking_id." in text and "?" not in text


def test_a_wish_that_lacks_a_value_is_asked_for_it_and_takes_the_answer():
    tools, wish = lesson("12")[1]["TOOLS"], "I'd like a table for Maria on 21 March 2028 at 19:00"
    question = ask(wish, tools=tools).text
    assert "What should I use for people?" in question
    booking = [("book_table", "Maria", "2028-03-21", "19:00", 4)]
    assert calls(wish, question, "4", tools=tools) == booking
    assert calls("Which tables are free tomorrow at 7pm?", "All.", wish, question, "4 of us", tools=tools) == booking
