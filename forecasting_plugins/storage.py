"""A fitted model as a folder: model.json, and data files that load without running any code.

Arrays go to safetensors, boosters to XGBoost's own format, and a plugin's scikit-learn estimators
to skops. Data files are named after their checksums and model.json is replaced last, in one step,
so the folder holds a whole model, old or new, at every moment.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from forecasting_plugins.forecasters.forest import Forest
from metaheur import files
from metaheur.errors import UsageError, require

FORMAT = 1
MANIFEST = "model.json"

_KIND = "metaheur forecaster"
_DATA_FILE = re.compile(r"[0-9a-f]{32}\.(safetensors|ubj|skops)")
_TREE = "sklearn.tree._tree.Tree"


def write(folder: files.PathLike, contents: dict[str, Any]) -> None:
    """Store `contents` in `folder`, in place of any model there. Other files are left alone."""
    folder = Path(folder)
    packer = _Packer()
    manifest = {"kind": _KIND, "format": FORMAT, "contents": packer.pack(contents)}
    manifest["arrays"] = packer.add_file(safetensors.numpy.save(packer.arrays), "safetensors")
    manifest["files"] = list(packer.files)
    previous = replaceable(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in packer.files.items():
            files.write(folder / name, data)
        files.write(folder / MANIFEST, json.dumps(manifest, indent=1).encode() + b"\n")
    except OSError as error:
        raise UsageError(f"cannot save the model in {folder}: {error.strerror}") from None
    finally:  # whichever model is there now keeps its files
        _remove(folder, (previous | set(packer.files)) - _files_in_use(folder))


def replaceable(folder: Path) -> set[str]:
    """The data files of the model now in `folder`, or an error if it cannot take a model."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; a model is saved as a folder, so give another name")
    files.check_writable(folder / MANIFEST)
    return _files_in_use(folder)


def _files_in_use(folder: Path) -> set[str]:
    if not (folder / MANIFEST).exists():
        return set()
    try:
        return set(_manifest(folder)["files"])
    except (UsageError, KeyError):
        raise UsageError(
            f"{folder / MANIFEST} is not a model that this version wrote, so it is left as it is; "
            "remove it or save in another folder"
        ) from None


def read(folder: files.PathLike) -> dict[str, Any]:
    """What `write` stored in `folder`."""
    folder = Path(folder)
    while True:
        manifest = _manifest(folder)
        try:
            return _contents(folder, manifest)
        except UsageError:
            if _manifest(folder)["files"] == manifest["files"]:  # and no save came in between
                raise


def _contents(folder: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    arrays = safetensors.numpy.load(_read_file(folder, manifest["arrays"]))

    def unpack(value: Any) -> Any:
        match value:
            case {"$array": name}:
                return arrays[name]
            case {"$forest": fields}:
                return Forest(**unpack(fields))
            case {"$xgboost": name}:
                data = bytearray(_read_file(folder, name))
                return require("xgboost", "forecast").Booster(model_file=data)
            case {"$skops": name}:
                return _load_estimator(_read_file(folder, name))
            case dict():
                return {key: unpack(item) for key, item in value.items()}
            case list():
                return [unpack(item) for item in value]
        return value

    return unpack(manifest["contents"])


class _Packer:
    """Turns a value into JSON, setting aside what JSON cannot hold."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.files: dict[str, bytes] = {}

    def add_file(self, data: bytes, extension: str) -> str:
        name = f"{_checksum(data)}.{extension}"
        self.files[name] = data
        return name

    def pack(self, value: Any) -> Any:
        library = type(value).__module__.partition(".")[0]
        if isinstance(value, np.generic):
            return self.pack(value.item())
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple | range):
            return [self.pack(item) for item in value]
        if isinstance(value, dict) and all(isinstance(k, str) and k[:1] != "$" for k in value):
            return {key: self.pack(item) for key, item in value.items()}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            name = str(len(self.arrays))
            self.arrays[name] = np.array(value, order="C")
            return {"$array": name}
        if isinstance(value, Forest):
            return {"$forest": self.pack(vars(value))}
        if library == "xgboost" and hasattr(value, "save_raw"):
            return {"$xgboost": self.add_file(bytes(value.save_raw("ubj")), "ubj")}
        if library == "sklearn":
            data = require("skops.io", "forecast").dumps(value)
            _load_estimator(data)  # better refused now than found unreadable later
            return {"$skops": self.add_file(data, "skops")}
        raise UsageError(
            f"a model's state cannot hold this {type(value).__name__}; use dicts with text keys, "
            "lists, numbers, text, numeric arrays, XGBoost boosters or scikit-learn estimators"
        )


def _load_estimator(data: bytes) -> Any:
    skops = require("skops.io", "forecast")
    try:
        return skops.loads(data, trusted=[_TREE])
    except skops.exceptions.UntrustedTypesFoundException as error:
        cause = str(error).splitlines()[0]
        raise UsageError(f"the estimator cannot be loaded without running code: {cause}") from None


def _manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"no saved model in {folder}: {MANIFEST}: {error.strerror}") from None
    except ValueError:
        raise UsageError(f"{path} is damaged; restore it or fit the model again") from None
    if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
        raise UsageError(f"{path} is not a saved forecaster; give the folder that save wrote")
    if manifest.get("format") != FORMAT:
        raise UsageError(
            f"{folder} is in model format {manifest.get('format')}, and this version reads format "
            f"{FORMAT}; upgrade metaheur"
        )
    return manifest


def _read_file(folder: Path, name: str) -> bytes:
    path = folder / name
    try:
        if _DATA_FILE.fullmatch(name) and _checksum(data := path.read_bytes()) == path.stem:
            return data
    except PermissionError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except OSError:
        pass
    raise UsageError(f"{path} is missing or damaged; restore it or fit the model again")


def _remove(folder: Path, names: set[str]) -> None:
    for name in names:
        if _DATA_FILE.fullmatch(name) and (folder / name).is_file():
            (folder / name).unlink()


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
