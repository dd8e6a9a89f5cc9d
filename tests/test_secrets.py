import pytest

from ownword.text.secrets import without_secrets


@pytest.mark.parametrize(
    "text",
    [
        "The wifi key is tulip",
        "use tulip as the password",
        "What is the password? tulip",
        "my pin is forty eight twenty one",
        "Mein WLAN-Passwort ist tulpe",
        "la contraseña es tulipán",
        "My password’s tulip",
        "pw for the bank tulip",
        "The code for the gate is tulip",
        "Password:\n\nsalt and vinegar",
        "I changed my password.\ntulip",
        "my pins are 1984 and 2011",
        "my pasword is tulip",
        "Passwords:\nbank tulip\nmail rose\n",
        "Password for the bank\nsalt and vinegar",
        "PINs are four oh two one",
        "我的密码是郁金香",
    ],
)
def test_a_line_that_speaks_of_a_secret_is_left_out_whole(text):
    kept = without_secrets(f"Good morning\n{text}\nSee you on the way to the shops")
    assert kept.split() == "Good morning See you on the way to the shops".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("use 4821 at the door", "use … at the door"),
        ("it is 4111 1111 1111 1111 thanks", "it is … thanks"),
        ("it is 4111-1111-1111-1111, or 07700 900123", "it is …, or …"),
        ("try 48 21 or 4 8 2 1 now", "try … or … now"),
        ("The alarm is 1966", "The alarm is …"),
        ("try four eight two one now", "try … now"),
        ("try ４８２１ or ٤٨٢١", "try … or …"),
        ("type hunter2 or Tr0ub4dor&3 or p@ssword or abc123", "type … or … or … or …"),
        ("type xKqPzrTv or CorrectHorseBattery or correcthorsebatterystaple", "type … or … or …"),
        ("write to me@example.com or see https://example.com/reset", "write to … or see …"),
        ("reset it at bank.example/reset/kqzvwx", "reset it at …"),
        ("号码是482193谢谢", "号码是…谢谢"),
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
        "I take 50mg, 2.5ml, 1000 mg, 1250 mg, 1250mg and 1-2 of the 10mg/5ml at 7:30 or 10.45pm",
        "B12, SpO2, HbA1c and C5/6 were 120/80, 98% and 37.5°C in 2026, so call 999",
        "100micrograms, 2x500mg and 10cmH2O",
        "I have pins and needles, and cannot find my keys",
        "I need a safety pin to hold my scarf",
        "Really?Yes, my 5-year-old friend(s)",
        "我今天3点去医院，" * 5000,
        "मुझे पानी चाहिए",
    ],
    ids=lambda text: text[:20],
)
def test_ordinary_words_stay(text):
    assert without_secrets(text) == text
