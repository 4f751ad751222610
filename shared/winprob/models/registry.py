"""Finding a model by its name or its file."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Final

from winprob.errors import InputError
from winprob.models.model import Model
from winprob.models.parameters import Parameters, read_parameters

DEFAULT_MODEL: Final = "brownian"
SHIPPED: Final = Path(__file__).with_name("fitted")

# Each module has `load(parameters)`, and its namesake ending in `_fit` has `fit(history, seed, progress)`.
# They are imported on demand, so that one model never pays for another's libraries.
FITTED_MODELS: Final = {
    "local-logistic": "winprob.models.local_logistic",
    "possession": "winprob.models.possession",
}
MODEL_NAMES: Final = ("brownian", *FITTED_MODELS)


def model_name(text: str) -> str:
    """A model's name as the project spells it."""
    return text.strip().lower().replace("_", "-")


def load_model(name_or_path: str | Path = DEFAULT_MODEL) -> Model:
    """A shipped model, or one that `winprob fit` wrote."""
    if (name := model_name(str(name_or_path))) in MODEL_NAMES:
        return _shipped(name)
    path = Path(name_or_path)
    if not path.is_file():
        raise InputError(
            f"no model {str(name_or_path)!r}: give {', '.join(MODEL_NAMES)} or a file from `winprob fit`"
        )
    return _from_file(path)


def from_parameters(parameters: Parameters) -> Model:
    model: Model = import_module(FITTED_MODELS[parameters.header.model]).load(parameters)
    return model


@cache
def _shipped(name: str) -> Model:
    if name in FITTED_MODELS:
        return _from_file(SHIPPED / f"{name}.npz")
    from winprob.models.brownian import Brownian

    return Brownian()


def _from_file(path: Path) -> Model:
    parameters = read_parameters(path)
    if parameters.header.model not in FITTED_MODELS:
        raise InputError(f"{path}: this release has no model called {parameters.header.model!r}")
    try:
        return from_parameters(parameters)
    except (KeyError, ValueError) as error:
        raise InputError(f"{path}: the model's parameters are damaged ({error})") from error
