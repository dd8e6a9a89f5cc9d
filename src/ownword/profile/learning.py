"""What of a text goes into a profile: the person's own words, less secrets and forgotten ones."""

from pathlib import Path

from ownword.errors import Template, require
from ownword.profile.bans import Bans
from ownword.profile.store import Profile
from ownword.text.authorship import Authorship, Learnt
from ownword.text.encoding import clean
from ownword.text.secrets import without_secrets
from ownword.text.words import without_words, words_of
from ownword.text.writing import read_writing

LONGEST_TEXT = 100_000  # characters, to learn at once
_FORGOTTEN = "on the list of forgotten words"


def learn_message(
    profile: Profile, text: str, draft: str | None = None, authorship: Authorship | None = None
) -> Learnt:
    """By default, what may be someone else's is left out, as there may be nobody to ask."""
    authorship, text = authorship or Authorship(unclear="drop"), _not_too_long(clean(text))
    own = storable(authorship.own_words(text, "the message"), profile.bans(), authorship)
    profile.add(own, draft, written=text)
    return authorship.learnt(own)


def learn_file(
    profile: Profile, path: Path, encoding: str | None, authorship: Authorship
) -> Learnt:
    text = _not_too_long(read_writing(path, encoding, authorship))
    profile.add(own := storable(text, profile.bans(), authorship))
    return authorship.learnt(own)


def storable(text: str, bans: Bans, authorship: Authorship) -> str:
    text = without_secrets(text, authorship.left_out)
    kept = without_words(text, bans)
    authorship.left_out[_FORGOTTEN] += bool(bans) and len(words_of(text)) - len(words_of(kept))
    return kept


def _not_too_long(text: str) -> str:
    require(
        len(text) <= LONGEST_TEXT,
        f"that is over {LONGEST_TEXT:,} characters",
        Template("use {personalize()} for so much"),
    )
    return text
