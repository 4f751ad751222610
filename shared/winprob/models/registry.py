"""Finding a model by its name or its file."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Final

from winprob.errors import InputError
from winprob.models.history import TrainingGames
from winprob.models.model import Model
from winprob.models.parameters import Parameters, read_parameters

DEFAULT_MODEL: Final = "possession"
SHIPPED: Final = Path(__file__).with_name("fitted")

# The first module has `load` and the second `fit`. They are imported on demand, so that serving
# never pays for the libraries of fitting, nor one model for another's.
FITTED_MODELS: Final = {
    "local-logistic": ("winprob.models.local_logistic", "winprob.models.local_logistic_fit"),
    "possession": ("winprob.models.possession", "winprob.models.possession.fit"),
}
MODEL_NAMES: Final = ("brownian", *FITTED_MODELS)


def model_name(text: str) -> str:
    """A model's name as the project spells it."""
    return text.strip().lower().replace("_", "-")


def load_model(name_or_path: str | Path = DEFAULT_MODEL, league: str | None = None) -> Model:
    """A shipped model, or one that `winprob fit` wrote.

    Args:
        name_or_path: A file, or one of these names:
            "possession", a process of possessions, solved backward from the buzzer;
            "local-logistic", Mike Beuoy's locally weighted logistic regression (inpredictable);
            "brownian", the margin as Brownian motion with drift (Stern, 1994).

    Raises:
        InputError: There is no such name or file, or the file is not a sound model.

    Example:
        >>> load_model().name
        'possession'
    """
    if (name := model_name(str(name_or_path))) in MODEL_NAMES:
        return _shipped(name)
    path = Path(name_or_path)
    if not path.is_file():
        raise InputError(
            f"no model {str(name_or_path)!r}: give {', '.join(MODEL_NAMES)} or a file from `winprob fit`"
        )
    return _from_file(path)


def from_parameters(parameters: Parameters) -> Model:
    model: Model = import_module(FITTED_MODELS[parameters.header.model][0]).load(parameters)
    return model


def fitter(name: str) -> Callable[[TrainingGames, int, Callable[[str], None]], Parameters]:
    """The function that fits a model, given the games, a seed and somewhere to report progress."""
    if model_name(name) not in FITTED_MODELS:
        raise InputError(f"cannot fit {name!r}: the models with parameters are {' and '.join(FITTED_MODELS)}")
    return import_module(FITTED_MODELS[model_name(name)][1]).fit  # type: ignore[no-any-return]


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
