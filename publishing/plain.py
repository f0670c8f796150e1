"""MyST's roles and directives, rewritten as the Markdown that any notebook shows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from myst_nb.core.variables import format_plain_text

ROLE = re.compile(r"\{(?P<name>[a-z:]+)\}`(?P<text>[^`]+)`")
TARGET = re.compile(r"^\([\w-]+\)=\n", re.MULTILINE)
EQUATION_END = re.compile(r"\$\$ *\((?P<label>[\w-]+)\)$", re.MULTILINE)
DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,})\{(?P<name>[a-z:-]+)\} *(?P<title>.*)\n(?P<options>(?::[\w-]+:.*\n)*)"
    r"(?P<body>(?s:.*?))^(?P=fence)$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Wording:
    """What the built page says in place of one chapter's markup."""

    references: Mapping[tuple[str, str], str]  # by role and its text
    numbers: Mapping[str, str]  # of equations, figures, theorems and exercises, by label
    values: Mapping[str, str]  # glued, by key

    def plain(self, markdown: str) -> str:
        markdown = DIRECTIVE.sub(self._directive, TARGET.sub("", markdown))
        markdown = EQUATION_END.sub(lambda end: rf"\tag{{{self.numbers[end[1]]}}}$$", markdown)
        return ROLE.sub(self._role, markdown).strip()

    def _role(self, role: re.Match[str]) -> str:
        if role["name"] == "glue:text":
            key, _, form = role["text"].partition(":")
            return format_plain_text(self.values[key], form or "s")
        # A role that refers to nothing, such as {kbd}, only styles its text.
        words = self.references.get((role["name"], " ".join(role["text"].split())), role["text"])
        return f"*{words}*" if role["name"] in ("doc", "ref") else words

    def _directive(self, block: re.Match[str]) -> str:
        name, title = block["name"].removeprefix("prf:"), block["title"]
        options = dict(re.findall(r":([\w-]+): *(.*)", block["options"]))
        if name == "control":
            return "*The online book has a figure with controls here.*"
        if name == "literalinclude":
            start = options.get("pyobject") or options["start-at"]
            return f"*See `{start}` in `{title.replace('../', '')}`.*"
        kind = "" if name == "admonition" else name.capitalize()
        number = self.numbers.get(options.get("label", ""), "")
        heading = ": ".join(filter(None, [f"{kind} {number}".strip(), title]))
        return f"**{heading}**\n\n{DIRECTIVE.sub(self._directive, block['body']).strip()}"
