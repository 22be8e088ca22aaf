import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Criteria, Protocol, ProtocolError, Reviewer
from workbench.components import reviewer_form

ALICE = '[[reviewers]]\nname = "alice"\nmodel = "openai/x"\n'


def test_no_reviewers_means_the_embedded_panel_in_one_round():
    [only] = Protocol().schedule
    assert (only.name, only.reviewers) == ("A", ("semantic", "keywords"))


@given(st.lists(st.text(), max_size=4), st.text(), st.floats(0, 2))
def test_toml_round_trip(criteria, persona, temperature):
    reviewer = Reviewer(name="a", model="openai/x", persona=persona, model_args={"temperature": temperature})
    protocol = Protocol(criteria=Criteria(include=criteria), reviewers=[reviewer])
    assert Protocol.parse_toml(protocol.to_toml()) == protocol


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("", "is empty"),
        ("title = ", "not valid TOML"),
        ("[criterion]", 'Did you mean "criteria"'),
        ('[[reviewers]]\nname = "alice"', '"model" is missing'),
        ('[[reviewers]]\nname = "a"\nmodel = "local/magic"', "no embedded model"),
        (ALICE * 2, 'two reviewers are named "alice"'),
        (ALICE + "max_concurrent_requests = 0", "max_concurrent_requests"),
        (ALICE + 'api_base = "localhost:8000"', "full address"),
        (ALICE + 'model_args = { mock_response = "x" }', "mock_response"),
        (ALICE + '[[rounds]]\nname = "A"\nreviewers = ["bob"]', 'no reviewer "bob"'),
        (ALICE + '[[rounds]]\nname = "A"\nreviewers = ["alice"]\nsees = ["B"]', "not an earlier round"),
    ],
)
def test_a_broken_protocol_names_the_cause(toml, message):
    with pytest.raises(ProtocolError, match=message):
        Protocol.parse_toml(toml)


@pytest.mark.parametrize(
    "line",
    [
        'api_key = "sk-Secret123"',
        'api_key_env = "sk-Secret123"',
        'api_base = "https://me:sk-Secret123@example.org"',
        'model_args = { api_key = "sk-Secret123" }',
        'model_args = { extra_headers = { Authorization = "sk-Secret123" } }',
    ],
)
def test_a_key_is_refused_without_being_repeated(line):
    with pytest.raises(ProtocolError) as raised:
        Protocol.parse_toml(ALICE + line)
    assert "Secret123" not in str(raised.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "anthropic/x", "model_args": {"temperature": 0, "seed": 3}, "price": {"input": 1, "output": 2}},
        {"model": "openai/openai/gpt-oss", "api_base": "http://127.0.0.1:1/v1", "persona": "a nurse"},
        {"model": "groq/llama", "max_concurrent_requests": 3},
        {"model": "local/semantic", "model_folder": "models"},
        {"kind": "column", "column": "score", "column_values": "scores"},
    ],
)
def test_saving_the_form_untouched_changes_nothing(settings):
    reviewer = Reviewer(name="a", **settings)
    assert reviewer_form.reviewer_of(reviewer_form.values_of(reviewer), reviewer).settings() == reviewer.settings()


def test_a_protocol_file_states_its_format():
    text = Protocol(title="Walking").to_toml()
    assert text.startswith("format = 1\n") and Protocol.parse_toml(text).title == "Walking"
    with pytest.raises(ProtocolError, match="newer Review Workbench"):
        Protocol.parse_toml('format = 2\nnew_setting = "x"')
    with pytest.raises(ProtocolError, match="version number"):
        Protocol.parse_toml('format = "one"')
