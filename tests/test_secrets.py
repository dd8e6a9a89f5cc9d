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
        ("My password is salt and vinegar. Tell Zoë", "My password. Tell Zoë"),
        ("My password is hunter2 and Zoë knows", "My password and Zoë knows"),
        ("the password for flat 101 is tulip", "the password"),
        ("Wifi password - tulip", "Wifi password"),
        ("My password’s tulip", "My password"),
        ("Password is... tulip", "Password"),
        ("pw for the bank tulip", "pw"),
        ("Password:\ntulip\nsee you", "Password\n\nsee you"),
        ("I forget what my password is\nSee you", "I forget what my password\nSee you"),
        ("tulip is my new password", "is my new password"),
        ("PINs are four oh two one", "PINs are"),
        ("我的密码是482193谢谢", "我的密码是谢谢"),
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
        "I need a safety pin to hold my scarf",
        "Really?Yes, my 5-year-old friend(s)",
        "What is the password?",
        "我今天3点去医院，" * 5000,
        "मुझे पानी चाहिए",
    ],
    ids=lambda text: text[:20],
)
def test_ordinary_words_stay(text):
    assert without_secrets(text) == text
