import inspect
import typing

import doryang


def types_in(annotation):
    if getattr(annotation, "__module__", "").startswith("doryang"):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from types_in(argument)


def test_the_result_of_every_function_can_be_imported_from_doryang():
    exported = [getattr(doryang, name) for name in doryang.__all__]
    results = {
        result
        for function in filter(inspect.isfunction, exported)
        for result in types_in(inspect.signature(function).return_annotation)
    }
    assert doryang.GateResult in results
    assert results <= set(exported)
