"""Turns each declared setting into a flag, a NEWSFOLD_* variable and a TOML key, in that order of precedence."""

import difflib
import functools
import os
import re
import tomllib
import types
from collections.abc import Callable, Collection, Iterable
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import click
import msgspec

from newsfold.logs import start_logging
from newsfold.settings import GROUPS, LogSettings
from newsfold.stream.errors import UsageError
from newsfold.stream.settings import Settings, declared

S = TypeVar("S", bound=Settings)
Command = Callable[..., Any]

PREFIX = "NEWSFOLD_"
UNITS = {"d": timedelta(days=1), "h": timedelta(hours=1), "m": timedelta(minutes=1), "s": timedelta(seconds=1)}


class Duration(click.ParamType):  # type: ignore[type-arg]
    name = "duration"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> timedelta:
        if not (match := re.fullmatch(r"(\d{1,6}(?:\.\d+)?)\s*([dhms])", str(value).strip())) or not float(match[1]):
            self.fail(f"{value!r} is not a duration such as 30d, 12h, 10m or 90s", param, ctx)
        return float(match[1]) * UNITS[match[2]]


class Listed(click.types.StringParamType):
    envvar_list_splitter = ","


class Config:
    """The settings that a command was given: `config[StoreSettings].namespace`."""

    def __init__(self, groups: Iterable[type[Settings]], values: dict[str, Any]) -> None:
        self._groups = {group: _build(group, values) for group in groups}

    def __getitem__(self, group: type[S]) -> S:
        settings = self._groups[group]
        assert isinstance(settings, group)
        return settings


def configured(*groups: type[Settings], without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command these groups' options, and a `Config` as its first argument."""
    groups = (*groups, LogSettings)

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            _prefer_nearer_store(values)
            config = Config(groups, values)
            start_logging(config[LogSettings])
            return command(config, **values)

        options = [option for group in groups for option in options_of(group) if option.name not in without]
        run.__click_params__ = [CONFIG, *reversed(options), *getattr(command, "__click_params__", [])]  # type: ignore[attr-defined]
        return run

    return decorate


@functools.cache
def options_of(group: type[Settings]) -> list[click.Option]:
    return [_option(field, declared_as.description or "") for field, declared_as in _fields(group)]


def _fields(group: type[Settings]) -> Iterable[tuple[msgspec.structs.FieldInfo, msgspec.Meta]]:
    return zip(msgspec.structs.fields(group), declared(group).values(), strict=True)


def _option(field: msgspec.structs.FieldInfo, description: str) -> click.Option:
    kind, flag = get_args(_required(field.type))[0], field.name.replace("_", "-")
    repeated = get_origin(kind) is tuple
    parsers: dict[Any, Any] = {timedelta: Duration(), Path: click.Path(path_type=Path)}
    parser = click.Choice(get_args(kind)) if get_origin(kind) is Literal else parsers.get(kind, kind)
    default = f" Default: {_spelled(field.default)}." if field.default not in (None, False, ()) else ""
    return click.Option(
        [f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}"],
        type=Listed() if repeated else parser,
        multiple=repeated,
        default=None,
        envvar=PREFIX + field.name.upper(),
        help=description + (" May be repeated." if repeated else "") + default,
    )


def _required(annotation: Any) -> Any:
    """`Annotated[int, limits]`, of `Annotated[int | None, limits]`."""
    kind, *limits = get_args(annotation)
    return Annotated[get_args(kind)[0], *limits] if get_origin(kind) in (Union, types.UnionType) else annotation


def _spelled(default: object) -> str:
    if isinstance(default, timedelta):
        return next(f"{default // size}{unit}" for unit, size in UNITS.items() if not default % size)
    return ", ".join(default) if isinstance(default, tuple) else str(default)


def _build(group: type[Settings], values: dict[str, Any]) -> Settings:
    """Takes the group's values out of `values`."""
    given = {}
    for field, _ in _fields(group):
        if (value := values.pop(field.name, None)) in (None, ()):
            continue
        try:
            given[field.name] = msgspec.convert(value, _required(field.type))
        except msgspec.ValidationError as error:
            raise UsageError(f"--{field.name.replace('_', '-')}: e{str(error)[1:].replace('`', '')}") from None
    return group(**given)


def _prefer_nearer_store(values: dict[str, Any]) -> None:
    """`--state` beats NEWSFOLD_REDIS, as a flag beats a variable."""
    if values.get("redis") and values.get("state"):
        context = click.get_current_context()
        order = [
            click.ParameterSource.COMMANDLINE,
            click.ParameterSource.ENVIRONMENT,
            click.ParameterSource.DEFAULT_MAP,
        ]
        redis, state = (order.index(context.get_parameter_source(name)) for name in ("redis", "state"))  # type: ignore[arg-type]
        if redis == state:
            raise UsageError("give either --redis or --state")
        values["redis" if state < redis else "state"] = None


def _read_config(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    known = {name for groups in GROUPS.values() for group in groups for name in group.__struct_fields__}
    variables = [name for name in os.environ if name.startswith(PREFIX)]
    _refuse_unknown(variables, {PREFIX + name.upper() for name in (*known, "config")}, "the environment")
    if path is None:
        return
    try:
        table = {key.replace("-", "_"): value for key, value in tomllib.loads(path.read_text("utf-8-sig")).items()}
    except (OSError, ValueError) as error:
        raise UsageError(f"--config {path}: {error}; it must be TOML, saved as UTF-8") from None
    _refuse_unknown(table, known, str(path))
    repeated = {param.name: param.multiple for param in context.command.params if param.envvar}
    context.default_map = {name: _as_typed(value, repeated[name]) for name, value in table.items() if name in repeated}


def _as_typed(value: Any, repeated: bool) -> Any:
    """A TOML value as it would be typed after its flag, so that the same checks apply."""
    if not repeated:
        return str(value)
    if isinstance(value, dict):
        return [f"{key}={item}" for key, item in value.items()]
    return [str(item) for item in (value if isinstance(value, list) else [value])]


def _refuse_unknown(names: Iterable[str], known: set[str], where: str) -> None:
    for name in names:
        if name not in known:
            hint = "".join(f"; did you mean {close}?" for close in difflib.get_close_matches(name, known, 1))
            raise UsageError(f"{where} has an unknown setting, {name}{hint}")


CONFIG = click.Option(
    ["--config"],
    type=click.Path(path_type=Path),
    envvar=PREFIX + "CONFIG",
    is_eager=True,
    expose_value=False,
    callback=_read_config,
    help="TOML file of settings.",
)
