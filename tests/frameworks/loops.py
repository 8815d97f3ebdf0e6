"""One tool loop in each of four frameworks. Run with their own Python: `loops.py NAME`."""

import asyncio
import sys

MODEL = "global.anthropic.claude-haiku-5-5"
QUESTION = "What is the weather in Paris?"


def get_weather(city: str) -> str:
    """The weather in a city."""
    return f"Drizzle in {city}"


def strands():
    from strands import Agent, tool

    return str(Agent(model=MODEL, tools=[tool(get_weather)], callback_handler=None)(QUESTION))


def pydantic_ai():
    from pydantic_ai import Agent

    return Agent(f"bedrock:{MODEL}", tools=[get_weather]).run_sync(QUESTION).output


def langchain():
    from langchain_aws import ChatBedrockConverse
    from langchain_core.tools import tool

    weather = tool(get_weather)
    model, messages = ChatBedrockConverse(model=MODEL).bind_tools([weather]), [("user", QUESTION)]
    reply = model.invoke(messages)
    return model.invoke([*messages, reply, *map(weather.invoke, reply.tool_calls)]).text


def genkit_loop():
    """A function that runs the loop, so that the benchmark can repeat it."""
    from genkit import Genkit
    from genkit_amazon_bedrock import Bedrock
    from pydantic import BaseModel

    class Place(BaseModel):
        city: str

    ai, loop = Genkit(plugins=[Bedrock(region="us-east-1")]), asyncio.new_event_loop()

    @ai.tool(name="get_weather", description=get_weather.__doc__)
    async def weather(place: Place) -> str:
        return get_weather(place.city)

    return lambda: (
        loop.run_until_complete(ai.generate(model=f"bedrock/{MODEL}", prompt=QUESTION, tools=["get_weather"])).text
    )


def genkit():
    return genkit_loop()()


if __name__ == "__main__":
    print({loop.__name__: loop for loop in (strands, pydantic_ai, langchain, genkit)}[sys.argv[1]]())
