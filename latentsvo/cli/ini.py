"""DISSECT's configuration files: a section for each tool, whose keys are its long options."""

import bisect
import configparser
import difflib
import re
from pathlib import Path
from typing import Any

import typer

from latentsvo._base.errors import InputError
from latentsvo.files.opening import text_blocks

_MAX_LINE_LENGTH = 100_000


def apply_config(context: typer.Context, path: Path | None) -> Path | None:
    """Make the settings in the command's section of the file its defaults, so that flags override them."""
    if path is None:
        return None
    lines = [line.strip() for _, text in text_blocks(path, _MAX_LINE_LENGTH) for line in text.splitlines()]
    parser = _parse(path, lines)
    section = _section(path, parser, _plain(context.command.name or ""))
    options = {
        flag.removeprefix("--"): option
        for option in context.command.params
        for flag in option.opts
        if flag.startswith("--")
    }
    defaults: dict[str, Any] = {}
    for key, raw in parser.items(section, raw=True):
        if key not in options:
            if key in parser.defaults():  # meant for another tool, or for use in other values
                continue
            near = difflib.get_close_matches(key, options, n=1)
            remedy = f"Did you mean {near[0]!r}?" if near else f"The keys are {', '.join(options)}."
            raise InputError(f"{_place(path, lines, section, key)}: unknown key {key!r}. {remedy}")
        try:
            value = parser.get(section, key) if "%(" in raw else raw
            value = re.sub(r"""^(["'])([^"']*)\1$""", r"\2", value)
            if value:
                options[key].process_value(context, value)  # so that a wrong value is reported with its line
                defaults[str(options[key].name)] = value
        except (typer.BadParameter, configparser.InterpolationError) as error:
            raise InputError(
                f"{_place(path, lines, section, key)}: {key} cannot be {raw!r}. {error.message}"
            ) from error
    context.default_map = defaults
    return path


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


class _Parser(configparser.ConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return _plain(optionstr).lstrip("_")


def _parse(path: Path, lines: list[str]) -> configparser.ConfigParser:
    parser = _Parser(inline_comment_prefixes=("#", ";"))
    try:
        parser.read_file(lines)
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        name = getattr(error, "option", error.section)
        raise InputError(f"{path}, line {error.lineno}: {name!r} is given twice. Remove one.") from error
    except configparser.ParsingError as error:
        line = error.lineno if isinstance(error, configparser.MissingSectionHeaderError) else error.errors[0][0]
        raise InputError(
            f"{path}, line {line}: expected a [section] with lines of `key = value` under it, found "
            f"{lines[line - 1][:80]!r}. A comment starts with #."
        ) from error
    return parser


def _section(path: Path, parser: configparser.ConfigParser, tool: str) -> str:
    found = [section for section in parser.sections() if _plain(section) == tool]
    if len(found) != 1:
        present = ", ".join(f"[{section}]" for section in parser.sections()) or "none"
        raise InputError(f"{path} needs one section [{tool}]. It has {present}.")
    return found[0]


def _place(path: Path, lines: list[str], section: str, key: str) -> str:
    """Where a key stands: the first line after which the parser has its value."""

    def value(length: int) -> str | None:
        parser = _parse(path, lines[:length])
        return parser.get(section if section in parser else parser.default_section, key, raw=True, fallback=None)

    return f"{path}, line {bisect.bisect(range(len(lines) + 1), False, key=lambda n: value(n) == value(len(lines)))}"
