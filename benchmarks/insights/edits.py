"""Scripted edits of one line of a Markdown file. Each gives None where it does not apply."""

import re
import textwrap

PROSE = re.compile(r"`[^`]*`|\]\([^)]*\)|<[^>]*>|https?://\S+|(.)", re.DOTALL)
UNITS = "days:hours day:week months:weeks month:year minutes:seconds hours:days years:months"
OPPOSITES = (
    "enable:disable enabled:disabled before:after top:bottom right:left automatically:manually "
    "all:some required:optional include:exclude includes:excludes free:paid monthly:quarterly "
    "public:private allows:prevents first:last show:hide visible:invisible add:remove more:less "
    "same:different always:never new:old upgrade:downgrade valid:invalid anonymous:identifiable "
    "unique:duplicate active:inactive permanently:temporarily unlimited:capped"
)
THINGS = (
    "email:fax button:checkbox dashboard:invoice password:fingerprint menu:calendar icon:banner "
    "browser:router snippet:cookie plugin:spreadsheet graph:map owner:viewer file:database"
)
OTHER_NAMES = ("Acme", "Northwind", "Preferences", "Platinum", "Toolbox", "Atlas")
SYNONYMS = (
    "click:press choose:select select:pick use:utilize site:website stats:statistics want:wish "
    "see:view shows:displays help:assist need:require get:obtain also:additionally but:however "
    "simply:just allows:lets option:choice issue:problem way:method create:make change:modify "
    "find:locate start:begin visitors:guests information:details setup:configuration big:large "
    "enter:type insert:paste check:verify works:functions different:distinct page:webpage"
)
PHRASES = {
    "You can ": "It is possible to ",
    "you can ": "you are able to ",
    "If you want to ": "To ",
    "Click on ": "Click ",
    "click on ": "hit ",
    "doesn't": "does not",
    "don't": "do not",
    "does not": "doesn't",
    "For example, ": "For instance, ",
    "such as ": "like ",
    "in order to ": "to ",
    "allows you to ": "lets you ",
    "lets you ": "makes it possible to ",
    "Make sure ": "Ensure ",
    "You need to ": "You have to ",
    "not available": "unavailable",
    "Go to ": "Navigate to ",
    "Log in ": "Sign in ",
    "at any time": "whenever you like",
}
NUMBER_WORDS = "2:two 3:three 5:five 7:seven 10:ten 30:thirty two:2 three:3 five:5"
ASIDES = ("We hope this helps.", "Our team is happy to assist.", "Many customers find this handy.")


def _one_of(pattern, line, rng, replace):
    """Replaces a random match in the prose, outside code and link targets."""
    prose = {match.start() for match in PROSE.finditer(line) if match.group(1)}
    matches = [match for match in re.finditer(pattern, line) if match.start() in prose]
    if not matches:
        return None
    match = rng.choice(matches)
    return line[: match.start()] + replace(match.group()) + line[match.end() :]


def _swapping(pairs, before=r"(?<![\w/.*-])"):
    table = dict(pair.split(":") for pair in pairs.split())
    pattern = rf"{before}(?:{'|'.join(table)})(?![\w/-]|\.\w)"
    return lambda line, rng: _one_of(pattern, line, rng, table.get)


def _sentences(line):
    """Not the product's splitter, so that the edits stay the same when that changes."""
    return re.split(r"(?<=[a-z]{2}[.!])\s+(?=[A-Z])", line)


def _number(line, rng):
    return _one_of(
        r"(?<=[ $])(?<!tep )\d+\b", line, rng, lambda old: str(int(old) + rng.randint(1, 30))
    )


def _negation(line, rng):
    return _one_of(r" not\b", line, rng, lambda _: "") or _one_of(
        r"\b(?:can|is|are|will)(?= (?!not|no\b)\w)", line, rng, lambda verb: f"{verb} not"
    )


def _name(line, rng):
    pattern = r"(?:(?<=[a-z] )|(?<=[a-z] \*\*))[A-Z][a-z]{3,}\b"
    return _one_of(pattern, line, rng, lambda _: rng.choice(OTHER_NAMES))


def _command(line, rng):
    return re.sub(r"`([\w./-]{3,})`", rng.choice((r"`\1_v2`", r"`x-\1`")), line, count=1)


def _drop_sentence(line, rng):
    sentences = _sentences(line)
    facts = [s for s in sentences if len(s.split()) >= 8 and "](" not in s and s.endswith(".")]
    if len(sentences) < 2 or not facts:
        return None
    sentences.remove(rng.choice(facts))
    return " ".join(sentences)


def _drop_list_item(line, rng):
    return _one_of(r"(?<=\w), [a-z]+(?: [a-z]+)?(?= (?:and|or) )", line, rng, lambda _: "")


def _restrict(line, rng):
    limit = rng.choice((", but only on the Enterprise plan.", ", except during the trial."))
    return _one_of(r"(?<=[a-z]{3})\.(?= |$)", line, rng, lambda _: limit)


def _typo(line, rng):
    def garble(word):
        at = rng.randrange(1, len(word) - 1)
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        return head + rng.choice((tail, letter * 2 + tail, tail[0] + letter + tail[1:]))

    return _one_of(r"(?<= )[A-Za-z][a-z]{3,}(?=[ ,])", line, rng, garble)


def _rephrase(line, rng):
    return _one_of("|".join(map(re.escape, PHRASES)), line, rng, PHRASES.get)


def _reorder_clauses(line, rng):
    return re.sub(
        r"^If ([^,.]+), (\w)([^,.]+)\.(?= |$)", lambda m: f"{m[2].upper()}{m[3]} if {m[1]}.", line
    )


def _join_sentences(line, rng):
    return _one_of(
        r"(?<=[a-z])\. (?:You|It|This|We)\b", line, rng, lambda m: f", and{m[1:].lower()}"
    )


def _split_sentence(line, rng):
    return _one_of(
        r",? (?:and|so) (?:you|it|we)\b", line, rng, lambda m: f". {m.split()[-1].title()}"
    )


def _reformat(line, rng):
    if "**" in line:
        return line.replace("**", "")
    return textwrap.fill(line, 60, break_on_hyphens=False, break_long_words=False)


def _link_target(line, rng):
    return re.sub(r"\]\(([\w/-]+)\.md", r"](guides/\1-guide.md", line, count=1)


FACT_CHANGING = {
    "number": _number,
    "unit": _swapping(UNITS, before=r"(?<=\d[ -])"),
    "negation": _negation,
    "opposite": _swapping(OPPOSITES),
    "name": _name,
    "thing": _swapping(THINGS),
    "command": _command,
    "dropped sentence": _drop_sentence,
    "dropped list item": _drop_list_item,
    "new restriction": _restrict,
}
HARMLESS = {
    "fixed typo": _typo,
    "synonym": _swapping(SYNONYMS),
    "rephrased": _rephrase,
    "reordered clauses": _reorder_clauses,
    "joined sentences": _join_sentences,
    "split sentence": _split_sentence,
    "number in words": _swapping(NUMBER_WORDS, before="(?<= )"),
    "formatting": _reformat,
    "added sentence": lambda line, rng: line.endswith(".") and f"{line} {rng.choice(ASIDES)}",
    "link target": _link_target,
}
