"""The CSV table of whatever is typed."""

import csv
import io

import numpy as np
import pytest
from typed import WITH_BLOCKS, graph, layer, network

import backpath

DOCUMENTS = WITH_BLOCKS | {
    "four_axes": graph("Y = conv2d(X, K)\nf = sum(Y)", X={"shape": [2, 2, 2]}, K={"shape": [3, 2, 2, 1]}),
    "matrix_targets": network([layer("Y = outer(x, x) + Y[t-1]")]),
    "no_loss": graph("y = x + [0, -inf]", x=[1, 2]),
}


def table_of(document):
    return list(csv.reader(io.StringIO(backpath.to_csv(backpath.load(document)))))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_number_of_the_trace_has_one_line(name):
    document = DOCUMENTS[name]
    trace, (heading, *rows) = backpath.trace(backpath.load(document)), table_of(document)
    assert {len(row) for row in rows} == {len(heading)}
    found = {
        (place, name, tuple(int(at) - 1 for at in index if at)): (float(value), float(grad) if grad else None)
        for place, name, *index, value, grad in rows
    }
    assert len(found) == len(rows)
    layers = {str(number): one for number, one in enumerate(trace.layers, 1)} | {"loss": trace.loss_layer}
    expected = {
        (place, name, index): (value, one.grads[name][index] if one.grads else None)
        for place, one in layers.items()
        for name, values in (one.values if one else {}).items()
        for index, value in np.ndenumerate(values)
    }
    assert {key: numbers for key, numbers in found.items() if key[0]} == expected
    assert found.get(("", "loss", ()), [None])[0] == trace.loss
    for key in ("inputs", "targets", "upstream"):
        listed = [value for (place, name, _), (value, _) in found.items() if (place, name) == ("", key)]
        assert listed == list(numbers_in(document.get(key)))


def numbers_in(given):
    if isinstance(given, list):
        yield from (number for entry in given for number in numbers_in(entry))
    elif given is not None:
        yield given


def test_columns_are_added_only_for_further_axes():
    assert ",".join(table_of(DOCUMENTS["attention"])[0]) == "layer,name,sample,step,unit,from,value,gradient"
    assert table_of(DOCUMENTS["four_axes"])[0][4:] == ["unit", "from", "axis3", "axis4", "value", "gradient"]


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@A1", "\tA1", "a,b", 'a"b', "a\nb", "1e5", "＝A1"])
def test_no_name_is_one_that_a_spreadsheet_would_run_or_split(name):
    with pytest.raises(backpath.InputError, match="cannot be a name"):
        backpath.load({"equations": "f = 1", "values": {name: 1}})
