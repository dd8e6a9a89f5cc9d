import pytest

from ownword.inputs.secrets import without_secrets


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("use 4821 at the door", "use at the door"),
        ("it is 4111 1111 1111 1111 thanks", "it is thanks"),
        ("it is 4111-1111-1111-1111, exp 09/28", "it is , exp"),
        ("try 48 21 or 4 8 2 1 now", "try or now"),
        ("try four eight two one now", "try now"),
        ("try ４８２１ or ٤٨٢١", "try or"),
        ("type hunter2 or Tr0ub4dor&3 or p@ssword or open!sesame", "type or or or"),
        ("type xKqPzrTv or CorrectHorseBattery or correcthorsebatterystaple", "type or or"),
        ("write to me@example.com or see https://example.com/reset", "write to or see"),
        ("My password is sunshine and Zoë knows", "My password is and Zoë knows"),
        ("the wifi password for the house is blue tulip.", "the wifi password for the house is ."),
        ("Password: marmalade", "Password:"),
        ("Password:\nmarmalade\nsee you", "Password:\n\nsee you"),
        ("password marmalade", "password"),
        ("I changed the passcode to marmalade", "I changed the passcode to"),
        ("marmalade is my new password", "is my new password"),
    ],
)
def test_secrets_are_dropped(text, kept):
    assert without_secrets(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "See you at 5 on the 21st, or 10am.",
        "My iPhone is at McDonald's, isn't it?",
        "That is *really* good and/or _bad_... well-known (sort of)!",
        "I forgot my password.",
        "Pin it on the wall",
        "मुझे पानी चाहिए",
    ],
)
def test_ordinary_words_stay(text):
    assert without_secrets(text) == text
