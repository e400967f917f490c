"""Writes the tables of docs/settings.md from the settings' declarations: python -m docs.settings"""

from pathlib import Path

from newsfold.cli.main import COMMANDS
from newsfold.cli.options import options_of
from newsfold.settings import GROUPS
from newsfold.stream.settings import marked

PAGE = Path(__file__).with_name("settings.md")
DIVIDER = "<!-- `make docs` writes all below. -->\n"


def page():
    lines = ["", "## Commands", "", "| Command | Job |", "|---|---|"]
    lines += [f"| `{command.name}` | {command.help.splitlines()[0]} |" for command in COMMANDS]
    for heading, groups in GROUPS.items():
        lines += ["", f"## {heading}", "", "| Flag | Meaning |", "|---|---|"]
        for group in groups:
            for option in options_of(group):
                choices = ", ".join(f"`{choice}`" for choice in getattr(option.type, "choices", ()))
                notes = [
                    option.help,
                    choices and f"One of {choices}.",
                    "**Fixed.**" * (option.name in marked(group, "stored")),
                ]
                lines.append(f"| `{option.opts[0]}` | {' '.join(filter(None, notes))} |")
    return PAGE.read_text("utf-8").partition(DIVIDER)[0] + DIVIDER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
