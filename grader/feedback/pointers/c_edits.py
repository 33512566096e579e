"""Small edits of a C file, made on its tokens. The compiler drops those that make no sense."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.feedback.pointers.c_idioms import as_a_swap, idiom_edits
from grader.feedback.pointers.c_moves import statement_edits
from grader.feedback.pointers.c_prints import of_literal, of_several_prints
from grader.feedback.pointers.c_source import TYPES, CSource, Token
from grader.feedback.pointers.c_steps import guards_of, steps_near
from grader.feedback.pointers.c_values import (
    FEW_NAMES,
    MAX_NAMES,
    SPECIFIER,
    names_near,
    value_edits,
)
from grader.feedback.pointers.edits import Edit, in_order, mistaken_for, repeated
from grader.feedback.pointers.output_edits import OutputEdits
from grader.feedback.pointers.slips import Slip

Rewrites = Iterator[tuple[Slip, str]]  # texts to put in a token's place

MAX_TOKENS = 3000
_SIGNS = {
    Slip.COMPARISON: {
        "<": "<= > >= !=", "<=": "< >= == >", ">": ">= < <= !=", ">=": "> <= == <",
        "==": "!=", "!=": "==",
    },
    Slip.EQUALITY: {"==": "<= >=", "!=": "< >"},
    Slip.LOGIC: {"&&": "||", "||": "&&"},
    Slip.OPERATOR: {
        "+": "- *", "-": "+", "*": "+ /", "/": "% *", "%": "/", "++": "--", "--": "++",
        "+=": "= -= *=", "-=": "+=", "*=": "+= =", "/=": "%=", "%=": "/=",
    },
    Slip.FLOW: {"break": "continue", "continue": "break", "while": "if"},
}  # fmt: skip
_CONFUSED = {
    "isalpha": "isalnum", "isalnum": "isalpha isdigit", "isdigit": "isalnum",
    "islower": "isupper isalpha", "isupper": "islower isalpha", "tolower": "toupper",
    "toupper": "tolower", "floor": "ceil round", "ceil": "floor round", "round": "floor ceil",
}  # fmt: skip
_ONE_FURTHER = {"<": -1, "<=": 1, ">": 1, ">=": -1}  # the other way, a new sign does as much
_READERS = ("scanf", "fscanf", "sscanf")
_SEARCHERS = ("strtok", "strchr", "strcspn")  # whose texts are never printed
_WIDER = {
    "char": (("int", "%d"),),
    "int": (("long long", "%lld"), ("double", "%lf")),
    "float": (("double", "%lf"),),
}


def c_edits(text: str, output: OutputEdits) -> list[Edit]:
    source, edits = CSource(text), []
    for token in source.tokens[:MAX_TOKENS]:
        for slip, new in _of_token(source, token, output):
            edits.append(Edit(slip, token.line, source.with_text(token, token, new)))
        edits += value_edits(source, token)
        if source.starts_statement(token):
            edits += statement_edits(source, token)
            edits += as_a_swap(source, token)
            edits += steps_near(source, token, output)
        if token.text in source.functions and not source.depth_of(token):
            edits += guards_of(source, token)
    edits += [*repeated(edits, text)]
    edits += idiom_edits(source)
    edits += of_several_prints(source, output)
    edits += _of_repeated_comparisons(source)
    edits += _of_repeated_numbers(source)
    for token in source.tokens[:MAX_TOKENS]:  # last, so that a cast is tried before a wider type
        edits += _of_declaration(source, token)
    return in_order(edits, text)


def _of_repeated_comparisons(source: CSource) -> Iterator[Edit]:
    """One change to all the like comparisons on a line, as in `a < b || b < c || c < a`."""
    alike: dict[tuple[int, str], list[Token]] = {}
    for token in source.tokens[:MAX_TOKENS]:
        alike.setdefault((token.line, token.text), []).append(token)
    for (line, sign), tokens in alike.items():
        for slip in (Slip.COMPARISON, Slip.LOGIC) if len(tokens) > 1 else ():
            for other in _SIGNS[slip].get(sign, "").split():
                yield Edit(slip, line, source.with_texts(dict.fromkeys(tokens, other)))


def _of_token(source: CSource, token: Token, output: OutputEdits) -> Rewrites:
    text, before, after = token.text, source.text_at(token, -1), source.text_at(token, 1)
    opener = source.opener_of(token)
    call = source.text_at(opener, -1) if opener and opener.text == "(" else ""
    is_binary = before[-1:].isalnum() or before in (")", "]")
    for slip, table in _SIGNS.items():
        if text not in ("*", "-", "+") or (is_binary and before not in TYPES):
            for other in table.get(text, "").split():
                is_turned = call == "for" and {text[0], other[0]} == {"<", ">"}  # it may never run
                yield Slip.LIMIT if is_turned else slip, other
    if text == "=" and call in ("if", "while"):
        yield Slip.SYNTAX, "=="
    elif (
        text == "="
        and not opener
        and not source.is_declared_here(source.tokens[token.position - 1])
    ):
        yield Slip.OPERATOR, "+="
    elif text == "==" and not opener:
        yield Slip.SYNTAX, "="
    elif text == "!":
        yield Slip.LOGIC, ""
    elif text == "-" and not is_binary:
        yield Slip.OPERATOR, ""
    elif text == "/":
        yield Slip.TYPE, "* 1.0 /"
    elif text == "*" and is_binary and before not in TYPES:
        yield Slip.TYPE, "* 1LL *"
    elif text == "]" and before != "[":
        yield from ((Slip.ITEM, f" {sign} 1]") for sign in "+-")
    elif text in _ONE_FURTHER:
        yield Slip.LIMIT if call == "for" else Slip.ADJUSTMENT, f"{text} {_ONE_FURTHER[text]} +"
    elif text == ";" and before == ")" and source.is_after_heading(token):
        yield Slip.SYNTAX, ""
    elif text == "if":
        yield (Slip.BRANCHES, "else if") if before in ("}", ";") else (Slip.FLOW, "while")
    elif text == "else" and after == "if":
        yield Slip.BRANCHES, ""
    elif text in ("case", "default") and before == ";":
        yield Slip.MISSING, f"break; {text}"
    elif text[0] == '"' and call not in _SEARCHERS:
        for slip, new in of_literal(text[1:-1], call in _READERS, output):
            # To print another branch's answer, or none, mostly makes up for a wrong condition.
            is_an_answer = "%" not in new and len(new) > 4 and new in source.text
            is_lost = not re.search(r"(?<!\\)\w", new) and re.search(r"\w{3}", text)
            yield Slip.VALUE if slip is Slip.FORMAT and (is_an_answer or is_lost) else slip, new
        if call == "printf" and text[1:-1] in source.variables:  # its name, and not its value
            yield Slip.SYNTAX, f'"%d", {text[1:-1]}'
    elif after == "(" and text in _CONFUSED:
        yield from ((Slip.CALL, f"__builtin_{other}") for other in _CONFUSED[text].split())
    elif text[0] == "'":
        others = (text.swapcase(), "' '", "'\\n'", "'\\0'", "'0'")
        yield from ((Slip.CONSTANT, other) for other in others)
        yield from ((Slip.ADJUSTMENT, f"({text} {sign} 1)") for sign in "+-")
    elif text.isdecimal() and len(text) < 10:
        yield from _of_number(source, token)
    elif text in source.variables and not source.is_declared_here(token):
        if call in _READERS and before == ",":
            yield Slip.SYNTAX, f"&{text}"
        if before in ("<", "<=") and call == "for" and after == ";":
            yield Slip.BOUND, f"{text} / 2"
        if before == "=" and call == "for":
            yield from ((Slip.BOUND, f"{text} {sign} 1") for sign in "+-")
        elif before in ("=", "return") or (call == "printf" and after in (",", ")")):
            yield from ((Slip.ADJUSTMENT, f"({text} {sign} 1)") for sign in "+-")


def _of_number(source: CSource, token: Token) -> Rewrites:
    number, before = int(token.text), source.text_at(token, -1)
    opener = source.opener_of(token)
    if before == "[" and source.is_declared_here(source.tokens[token.position - 2]):
        yield Slip.BOUND, str(100 * number)
        return
    is_start = before == "=" or (before == "-" and source.text_at(token, -2) == "=")
    is_in_for = opener is not None and source.text_at(opener, -1) == "for"
    slip = Slip.BOUND if is_in_for or before in "+-[" else Slip.CONSTANT
    if is_start and not is_in_for:
        slip = Slip.START
        arrays = [f"{name}[0]" for name, kind in source.variables.items() if kind.endswith("[")]
        yield from ((slip, other) for other in ("2147483647", "(-2147483647)"))
        yield from ((Slip.FIRST_VALUE, other) for other in arrays[:2])
    names = names_near(source, token)[:MAX_NAMES]
    if is_in_for or is_start or number > 1:
        is_a_limit = is_in_for and before in _ONE_FURTHER
        yield from ((Slip.BOUND if is_a_limit else Slip.NAME, name) for name in names)
    if before == "%" and number < 10:  # as in the rule for leap years
        yield slip, str(100 * number)
    for name in _read_names(source) if number > 2 else ():  # a sample's value, written out
        yield Slip.NAME, name
        yield from ((Slip.NAME, f"({name} {sign} 1)") for sign in "+-")
    others = [number + 1, number - 1, 0, 1, *mistaken_for(number, source.text)]
    for other in (*others, number * 10) if number >= 10 else others:
        if other >= 0:
            yield slip, str(other)
        elif not (is_start and _is_a_count(source, source.text_at(token, -2))):
            yield slip, f"({other})"


def _read_names(source: CSource) -> list[str]:
    """The first few variables that are read from the input."""
    return list(dict.fromkeys(re.findall(r"[,(] *& *(\w+) *(?=[,)])", source.text)))[:FEW_NAMES]


def _of_repeated_numbers(source: CSource) -> Iterator[Edit]:
    """A sample's value, written out everywhere in place of the variable that is read."""
    alike: dict[str, list[Token]] = {}
    for token in source.tokens[:MAX_TOKENS]:
        is_number = token.text.isdecimal() and len(token.text) < 10
        if is_number and int(token.text) > 2 and source.depth_of(token):
            alike.setdefault(token.text, []).append(token)
    for tokens in (tokens for tokens in alike.values() if tokens[1:]):
        for name in _read_names(source):
            yield Edit(Slip.NAME, tokens[0].line, source.with_texts(dict.fromkeys(tokens, name)))


def _is_a_count(source: CSource, name: str) -> bool:
    """To start a count below 0 would only make up for something that is counted wrongly."""
    steps = f"{name}++", f"++{name}", f"{name}+=1", f"{name}={name}+1"
    is_stepped = any(step in source.text.replace(" ", "") for step in steps)
    return is_stepped and not re.search(rf"\[[^]]*\b{re.escape(name)}\b", source.text)


def _of_declaration(source: CSource, token: Token) -> Iterator[Edit]:
    """A first value for a variable that has none, or a wider type with its specifiers."""
    if source.is_declared_here(token) and not source.opener_of(token):
        last, values = token, ["0", "1", "2147483647", "-2147483647"]
        if source.text_at(token, 1) == "[":
            last, values = source.partner(source.tokens[token.position + 1]), ["{0}"]
        for value in values if source.text_at(last, 1) in (",", ";") else ():
            yield Edit(
                Slip.START, token.line, source.with_text(last, last, f"{last.text} = {value}")
            )
    if token.text in _WIDER and source.depth_of(token) > 1 and source.text_at(token, 2) == "=":
        yield Edit(Slip.RESULT, token.line, source.with_text(token, token, ""))  # it hides another
    if (
        source.is_declared_here(token)
        and source.depth_of(token) == 1
        and token.text in source.outer_names()
    ):
        yield Edit(Slip.NAME, token.line, source.with_text(token, token, f"{token.text}_unused"))
    for wider, specifier in _WIDER.get(token.text, ()):
        if source.text_at(token, 1) != "main":
            declared = source.tokens[token.position : source.end_of_statement(token).position]
            names = {each.text for each in declared if source.is_declared_here(each)}
            changes = {token: wider, **_with_specifier(source, names, specifier)}
            yield Edit(Slip.TYPE, token.line, source.with_texts(changes))
            yield Edit(Slip.TYPE, token.line, source.with_text(token, token, wider))


def _with_specifier(source: CSource, names: set[str], specifier: str) -> dict[Token, str]:
    """New formats for the calls that print or read these variables."""
    changes = {}
    for token in source.tokens:
        opener = source.opener_of(token)
        if token.text[0] == '"' and opener:
            rest = source.text[token.end : source.partner(opener).start]
            arguments, pieces, position = rest.split(",")[1:], [], 0
            for found, argument in zip(SPECIFIER.finditer(token.text), arguments, strict=False):
                if argument.strip(" &").partition("[")[0] in names and found[1] in ("d", "i", "f"):
                    pieces += [token.text[position : found.start(1)], specifier[1:]]
                    position = found.end()
            changes[token] = "".join(pieces) + token.text[position:]
    return changes
