"""Calls of tools and their results stay in a chat, in every API's form."""

import json

import pytest

from audit.data.chats import messages, turns

ASK, REPLY = "How warm is Ludlow?", "It is 20 degrees."
USER, DONE = {"role": "user", "content": ASK}, {"role": "assistant", "content": REPLY}
TOWN = {"town": "Ludlow"}
FUNCTION = {"name": "weather", "arguments": json.dumps(TOWN)}
CALL = '<tool_call>{"name": "weather", "arguments": {"town": "Ludlow"}}</tool_call>'
CHAT = (("user", ASK), ("assistant", CALL), ("tool", "20"))
FORMS = {
    "openai": [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "a", "function": FUNCTION}]},
        {"role": "tool", "tool_call_id": "a", "content": "20"},
    ],
    "older openai": [
        {"role": "assistant", "function_call": FUNCTION},
        {"role": "function", "content": "20"},
    ],
    "responses": [
        {"type": "function_call", **FUNCTION},
        {"type": "function_call_output", "output": "20"},
    ],
    "anthropic": [
        {"role": "assistant", "content": [{"type": "tool_use", "name": "weather", "input": TOWN}]},
        {"role": "user", "content": [{"type": "tool_result", "content": [{"text": "20"}]}]},
    ],
    "inspect": [
        {"role": "assistant", "tool_calls": [{"function": "weather", "arguments": TOWN}]},
        {"role": "tool", "content": "20"},
    ],
    "sharegpt": [
        {"from": "function_call", "value": json.dumps(FUNCTION)},
        {"from": "observation", "value": "20"},
    ],
}


@pytest.mark.parametrize("stored", [lambda message: message, json.dumps], ids=["plain", "texts"])
@pytest.mark.parametrize("form", FORMS)
def test_a_call_and_its_result_are_in_the_prompt(form, stored, write, read):
    chat = list(map(stored, [USER, *FORMS[form], DONE]))
    [item] = read(write("d.jsonl", [{"messages": chat}]))
    assert (item.prompt, item.candidate) == (CHAT, REPLY)


@pytest.mark.parametrize("form", FORMS)
def test_a_final_call_is_the_response(form, write, read):
    [item] = read(write("d.jsonl", [{"messages": [USER, FORMS[form][0]]}]))
    assert item.candidate == CALL


def test_turns_become_messages_again():
    _, call, result = written = messages(CHAT)
    assert (call["content"], call["tool_calls"][0]["function"]) == ("", FUNCTION)
    assert result["tool_call_id"] == call["tool_calls"][0]["id"]
    assert turns(written) == CHAT


def test_a_call_that_the_model_wrote_as_text_stays_text():
    text = f"<tool_call>\n{json.dumps(FUNCTION)}\n</tool_call>"
    assert messages((("assistant", text),)) == [{"role": "assistant", "content": text}]


def test_parquet_s_json_values_are_parsed_at_any_depth(read, tmp_path):
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    contents = arrow.array(map(json.dumps, [ASK, [{"text": REPLY}]]), arrow.json_())
    chat = arrow.StructArray.from_arrays([["user", "assistant"], contents], ["role", "content"])
    table = arrow.table({"messages": arrow.ListArray.from_arrays([0, 2], chat)})
    parquet.write_table(table, tmp_path / "d.parquet")
    [item] = read("d.parquet")
    assert (item.prompt, item.candidate) == ((("user", ASK),), REPLY)
