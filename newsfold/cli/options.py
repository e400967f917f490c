"""Turns each declared setting into a flag, a NEWSFOLD_* variable and a TOML key, in that order of precedence."""

import functools
import os
from collections.abc import Callable, Collection
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
import msgspec

from newsfold.logs import start_logging
from newsfold.settings import GROUPS, LogSettings
from newsfold.stream.errors import UsageError
from newsfold.stream.settings import UNITS, Config, Settings, as_strings, declared, fields_of, kind_of, refuse_unknown

__all__ = ["Config", "configured", "options_of"]

Command = Callable[..., Any]

PREFIX = "NEWSFOLD_"


class Duration(click.types.StringParamType):
    name = "duration"


class Listed(click.types.StringParamType):
    envvar_list_splitter = ","


class NeverEmpty(click.Option):
    """An empty variable is a value, and not the lack of one: an empty token must not mean no token."""

    def value_from_envvar(self, ctx: click.Context) -> str | None:
        return os.environ.get(str(self.envvar))


def configured(*groups: type[Settings], without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command these groups' options, and a `Config` as its first argument."""
    groups = (*groups, LogSettings)

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            _prefer_nearer_store(values)
            config = Config({name: values.pop(name, None) for group in groups for name in group.__struct_fields__})
            for group in groups:
                config[group]  # Refuses a wrong value before any work.
            start_logging(config[LogSettings])
            return command(config, **values)

        options = [option for group in groups for option in options_of(group) if option.name not in without]
        run.__click_params__ = [CONFIG, *reversed(options), *getattr(command, "__click_params__", [])]  # type: ignore[attr-defined]
        return run

    return decorate


@functools.cache
def options_of(group: type[Settings]) -> list[click.Option]:
    return [_option(field, declared(group)[field.name]) for field in fields_of(group)]


def _option(field: msgspec.structs.FieldInfo, meta: msgspec.Meta) -> click.Option:
    kind, flag = kind_of(field), field.name.replace("_", "-")
    repeated = get_origin(kind) is tuple
    parsers: dict[Any, Any] = {timedelta: Duration(), Path: click.Path(path_type=Path)}
    parser = click.Choice(get_args(kind)) if get_origin(kind) is Literal else parsers.get(kind, kind)
    default = f" Default: {_spelled(field.default)}." if field.default not in (None, False, ()) else ""
    return (click.Option if meta.min_length is None else NeverEmpty)(
        [f"--{flag}/--no-{flag}" if kind is bool else f"--{flag}"],
        type=Listed() if repeated else parser,
        multiple=repeated,
        default=None,
        envvar=PREFIX + field.name.upper(),
        help=(meta.description or "") + (" May be repeated." if repeated else "") + default,
    )


def _spelled(default: object) -> str:
    if isinstance(default, timedelta):
        return next(f"{default // size}{unit}" for unit, size in UNITS.items() if not default % size)
    return ", ".join(default) if isinstance(default, tuple) else str(default)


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
    refuse_unknown(variables, {PREFIX + name.upper() for name in (*known, "config")}, "the environment")
    if path is None:
        return
    import tomllib

    try:
        table = {key.replace("-", "_"): value for key, value in tomllib.loads(path.read_text("utf-8-sig")).items()}
    except (OSError, ValueError) as error:
        raise UsageError(f"--config {path}: {error}; it must be TOML, saved as UTF-8") from None
    refuse_unknown(table, known, str(path))
    repeated = {param.name: param.multiple for param in context.command.params if param.envvar}
    # Each value as it would be typed after its flag, so that the same checks apply.
    context.default_map = {
        n: as_strings(value) if repeated[n] else str(value) for n, value in table.items() if n in repeated
    }


CONFIG = click.Option(
    ["--config"],
    type=click.Path(path_type=Path),
    envvar=PREFIX + "CONFIG",
    is_eager=True,
    expose_value=False,
    callback=_read_config,
    help="TOML file of settings.",
)
