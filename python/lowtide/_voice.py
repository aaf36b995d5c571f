"""Acoustic features."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

from . import _frames, _inputs, _library
from .errors import UsageError

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Unpack

    from .model import Name

# The options that are numbers, and their names in lowtide_voice_options.
NUMBERS = {
    "offset": "offset_s",
    "min_pause": "min_pause_s",
    "f0_min": "f0_min_hz",
    "f0_max": "f0_max_hz",
    "formant_max": "formant_max_hz",
    "all_statistics": "all_statistics",
    "threads": "n_threads",
}


class VoiceOptions(TypedDict, total=False):
    by: Literal["file", "response", "frame", "closure"]
    channel: int | Literal["each", "mix"]
    features: str | Sequence[str]
    all_statistics: bool
    transcript: Name
    speaker: str
    interviewer: str
    offset: float
    min_pause: float
    f0_min: float
    f0_max: float
    formant_max: float
    threads: int


def native_options(options: VoiceOptions) -> _library.VoiceOptions:
    native = _library.VoiceOptions()
    for name, value in options.items():
        if name not in VoiceOptions.__annotations__:
            raise UsageError(
                f"`{name}` is not known; the options are {', '.join(VoiceOptions.__annotations__)}"
            )
        if value is None:
            continue
        if name in NUMBERS:
            setattr(native, NUMBERS[name], value)
        else:
            text = ",".join(value) if isinstance(value, list | tuple) else str(value)
            setattr(native, name, _library.encode_name(text))
    if options.get("threads", 0) < 0:
        raise UsageError("`threads` cannot be negative")
    return native


@overload
def voice(
    audio: Name | Sequence[Name] | Iterator[Name], **options: Unpack[VoiceOptions]
) -> list[dict[str, Any]]: ...
@overload
def voice(audio: pandas.Series[Any], **options: Unpack[VoiceOptions]) -> pandas.DataFrame: ...
def voice(audio: Any, **options: Unpack[VoiceOptions]) -> Any:
    """Acoustic features of one or more recordings: a row for each, or for each of what `by` names.

    A pandas column of paths gives a table, with the same index if it has a row for each file. Among several
    recordings, one that cannot be used gives a warning and a row with `skipped`. Options are the command's.
    """
    paths = [audio] if isinstance(audio, str | os.PathLike) else list(_inputs.iterate(audio))
    names = _library.strings([_library.encode_name(os.fspath(path)) for path in paths])
    rows = _library.call_for_rows("voice", names, len(paths), native_options(options))
    if not _inputs.is_pandas(audio, "Series"):
        return rows
    by_file = options.get("by", "file") == "file" and options.get("channel") != "each"
    return _frames.to_frame(rows, audio.index if by_file else None)
