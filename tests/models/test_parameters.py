"""Model files: a good one works like a name, and any other is refused in one line."""

import shutil

import msgspec
import numpy as np
import pytest

from winprob.errors import InputError
from winprob.models import load_model, parameters
from winprob.models.parameters import read_parameters, write_parameters
from winprob.models.registry import SHIPPED

GOOD = SHIPPED / "nba/possession.npz"


def test_a_name_may_be_typed_in_any_case():
    assert load_model(" Local_Logistic") is load_model("local-logistic")


def test_a_file_is_the_model_whatever_it_is_called(tmp_path):
    copy = shutil.copy(GOOD, tmp_path / "mine")
    assert load_model(str(copy)).version == load_model("possession").version


def test_the_version_follows_the_numbers_and_not_the_record():
    shipped = read_parameters(GOOD)
    relabelled = shipped._replace(header=msgspec.structs.replace(shipped.header, command="other"))
    changed = shipped._replace(arrays=shipped.arrays | {"drift": shipped.arrays["drift"] + 1e-9})
    assert relabelled.digest() == shipped.digest() != changed.digest()


@pytest.mark.parametrize("name", ["posession", "", "."])
def test_an_unknown_model_gets_the_list(name):
    with pytest.raises(InputError, match="brownian, local-logistic, possession or a file"):
        load_model(name)


@pytest.mark.parametrize("content", [b"", b"game_id,p\n1,0.5\n", GOOD.read_bytes()[:50_000]], ids=len)
def test_another_kind_of_file_is_refused(tmp_path, content):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match="not a model written by"):
        load_model(tmp_path / "model")


def test_pickled_objects_are_never_loaded(tmp_path):
    np.savez(tmp_path / "model.npz", header=np.array([{}], object))
    with pytest.raises(InputError, match="allow_pickle"):
        load_model(tmp_path / "model.npz")


def test_a_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(parameters, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        load_model(GOOD)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({}, "damaged"),
        ({"rises": np.zeros(3, np.int16)}, "damaged"),
        ({"drift": np.array([np.nan])}, "not a finite number"),
    ],
)
def test_damaged_arrays_are_refused(tmp_path, arrays, message):
    shipped = read_parameters(GOOD)
    small = {name: array for name, array in shipped.arrays.items() if name != "rises"}
    write_parameters(shipped._replace(arrays=small | arrays), tmp_path / "model")
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model")
