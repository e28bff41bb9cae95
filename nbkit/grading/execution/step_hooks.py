"""Intercept the skeleton's four steps, record their values and substitute reference code.

A step that is unimplemented or raises is replaced with a stub, which follows the program's
conventions and tolerates a zero variance, so that the other steps can still be checked. A step
that a one-step drill excludes behaves as the reference solution's does, so that the requested step
has the same consequences as in a full drill.
"""

__lazy_modules__ = ["nbkit.reference.numpy_solution"]

import functools
import math
import sys
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from nbkit.grading.execution.adapters import Function
from nbkit.grading.execution.options import StepConventions
from nbkit.grading.execution.results import (
    ExceptionInfo,
    RunResult,
    capture_exception,
    snapshot_value,
)
from nbkit.grading.report import SKELETON_STEPS, Step
from nbkit.reference.numpy_solution import NaiveBayesClassifier as NumpyClassifier
from nbkit.reference.source import STEP_METHOD_NAMES
from solution import MIN_VARIANCE, NaiveBayesClassifier, log_gaussian, priors


class StepInterceptor:
    """Wraps the step methods of one classifier class, and records their calls in `run`."""

    def __init__(self, conventions: StepConventions) -> None:
        self.conventions, self.run = conventions, RunResult()
        self._learner_methods: dict[Step, Function] = {}

    def install_hooks(self, classifier: Any) -> None:
        """Replace the four step methods of the class `classifier` with intercepting ones."""
        hooks = [
            self._intercept_fitting,
            self._intercept_fitting,
            self._intercept_density,
            self._intercept_prediction,
        ]
        for step, name, hook in zip(SKELETON_STEPS, STEP_METHOD_NAMES.values(), hooks):
            self._learner_methods[step] = getattr(classifier, name)
            setattr(
                classifier,
                name,
                functools.partial(self._call_step, step, hook),
            )

    def inspect_model(self, classes: list[Any], row_count: int) -> None:
        """Add the classifier's list attributes and step 3's outputs to `run`, which has just ended.

        Step 3, or its stub if it is stubbed, is called directly for each class on the first
        `row_count` rows that step 4 received. `class_idx` is first the class index and then, if the
        means are stored in a dict, the label from `classes`. Each pass adds the outputs by
        `class_idx`, or the exception that step 3 raised.
        """
        # The grader's calls of step 3 must not be recorded as the attempt's.
        run, self.run = self.run, RunResult(uses_arrays=self.run.uses_arrays)
        attributes = snapshot_value(getattr(run.model, "__dict__", {}), depth=2)
        run.stored_lists = {
            name: value for name, value in attributes.items() if isinstance(value, list)
        }
        if Step.STATISTICS not in run.step_outputs or not (rows := run.rows[:row_count]):
            return
        method = (
            self._stub_density
            if Step.DENSITY in run.stubbed_steps
            else self._learner_methods[Step.DENSITY]
        )

        def compute_output(key: Any, row: Any) -> Any:
            """Return one output of step 3 as plain data, with an iterator converted to a list."""
            result = method(run.model, key, row)
            return snapshot_value(list(result) if isinstance(result, Iterator) else result)

        label_keys = [classes] if isinstance(getattr(run.model, "mean", None), dict) else []
        for keys in [list(range(len(classes))), *label_keys]:
            try:
                run.densities.append(
                    {key: [compute_output(key, row) for row in rows] for key in keys}
                )
            except BaseException as error:
                run.densities.append(capture_exception(error))

    def _call_step(self, step: Step, hook: Function, /, *args: Any, **kwargs: Any) -> Any:
        """Call `hook` for `step` or, in a run that allows no stubs, only the learner's method."""
        if self.run.stub_on_error or self.run.stubbed_steps:
            return hook(step, *args, **kwargs)
        return self._learner_methods[step](*args, **kwargs)

    def _intercept_fitting(self, step: Step, model: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Run step 1 or 2 on `model`, record its arguments and result, and return the result.

        If the step is stubbed or has raised, reference code then sets the step's attributes. If the
        step is stubbed or returns None, the result is taken from those attributes: [mean, variance]
        or the priors.
        """
        run, arguments = self.run, [*args, *kwargs.values()]
        run.model, run.uses_arrays = model, hasattr(arguments[0], "ndim")
        run.step_arguments[step] = snapshot_value(arguments)
        if step == Step.PRIORS and step in self.conventions.excluded_steps:
            # The starter code's `return self.prior` then exposes the priors to the value tracer.
            self._stub_priors(model, *run.step_arguments[step])
        # A stubbed step runs too, because it may set attributes that the stub does not.
        result = self._record_exception(step, self._learner_methods[step], model, *args, **kwargs)
        if step in run.stubbed_steps or step in run.exceptions:
            stub = self._stub_statistics if step == Step.STATISTICS else self._stub_priors
            result = stub(model, *run.step_arguments[step])
        if result is None:
            mean, variance, prior = (
                getattr(model, name, None) for name in ("mean", "variance", "prior")
            )
            result = [mean, variance] if step == Step.STATISTICS else prior
        run.step_outputs[step] = snapshot_value(result)
        return result

    def _intercept_density(self, step: Step, model: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Return the result of the learner's step 3 or of its stub, and record the use of step 3.

        The stub is used if step 3 is stubbed. If step 3 is known to fail and the run has
        `stub_on_error`, the stub is also used for each call that raises or returns None, and that
        failure is recorded. Otherwise an exception propagates to step 4.
        """
        run, method = self.run, self._learner_methods[step]
        run.used_step_3 = True
        if step not in run.stubbed_steps:
            if not (self.conventions.step_3_fails and run.stub_on_error):
                return method(model, *args, **kwargs)
            if (result := self._record_exception(step, method, model, *args, **kwargs)) is not None:
                run.step_3_returned_values = True
                return result
            run.exceptions.setdefault(step, ExceptionInfo("", "Step 3 returned None.", None))
        return self._stub_density(model, *args, *kwargs.values())

    def _intercept_prediction(self, step: Step, model: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Run step 4 on one row, record the row and the label, and return the label.

        If a one-step drill excludes step 4, the reference step 4 runs instead. The label is None if
        the step raises, or if the learner's step is stubbed or raised on an earlier row.
        """
        run, row, label = self.run, [*args, *kwargs.values()][0], None
        if step in self.conventions.excluded_steps:
            label = self._record_exception(step, self._predict_as_reference, model, row)
        elif step not in run.stubbed_steps and step not in run.exceptions:
            label = self._record_exception(
                step, self._learner_methods[step], model, *args, **kwargs
            )
        run.rows.append(row)
        run.step_4_labels.append(snapshot_value(label))
        return label

    def _record_exception(
        self, step: Step, function: Function, /, *args: Any, **kwargs: Any
    ) -> Any:
        """Return the result of calling `function`, which implements `step`, or None if it raises.

        The first exception of each step is recorded in `run`. That of a stubbed step 1 or 2 is not,
        because the stub overrides the step.
        """
        try:
            return function(*args, **kwargs)
        except BaseException as error:
            if step == Step.PREDICTION or step not in self.run.stubbed_steps:
                self.run.exceptions.setdefault(step, capture_exception(error))
            return None

    def _stub_statistics(self, model: Any, x_train: Any, y_train: Any) -> None:
        """Set `model.classes`, `model.mean` and `model.variance` to the reference values."""
        reference = NaiveBayesClassifier()
        means, variances = reference.get_descriptives(x_train, y_train)
        model.classes = self._convert_to_input_type(reference.classes)
        self._store_per_class(model, "mean", reference.classes, means)
        self._store_per_class(model, "variance", reference.classes, variances)

    def _stub_priors(self, model: Any, y_train: Any) -> None:
        """Set `model.prior` to the correct priors, or to their logs if the program uses logs."""
        values = [math.log(p) if self.conventions.stores_log_priors else p for p in priors(y_train)]
        self._store_per_class(model, "prior", sorted(set(y_train)), values)

    def _stub_density(self, model: Any, class_idx: Any, x: Any) -> Any:
        """Return a correct step 3 result for `class_idx` and the row `x`, in the program's form.

        The means and variances come from the learner's `model`, and a variance below `MIN_VARIANCE`
        is raised to that value. The form follows `conventions`: log densities or densities, and one
        value per feature or one for the whole row. Per-feature values are an array if the steps
        receive arrays.

        If a one-step drill excludes step 3, return the result of the reference solution's step 3
        instead.
        """
        if Step.DENSITY in self.conventions.excluded_steps:
            return self._get_reference_class().gaussian_density(model, class_idx, x)
        variances = [max(var, MIN_VARIANCE) for var in snapshot_value(model.variance[class_idx])]
        logs = list(
            map(log_gaussian, snapshot_value(x), snapshot_value(model.mean[class_idx]), variances)
        )
        values = self._convert_to_input_type(self.conventions.convert_log_densities(logs))
        return values[0] if self.conventions.combines_features else values

    def _predict_as_reference(self, model: Any, x: Any) -> Any:
        """Return the label that the reference step 4 gives for the row `x`.

        Only the representation of its inputs is adapted to `model`: dicts keyed by label, log
        priors, and a step 3 that returns one sum.
        """
        classes = list(model.classes)

        def list_keys(table: Any) -> Any:
            """Return the labels if `table` is a dict keyed by label, and otherwise its indices."""
            is_keyed_by_label = isinstance(table, dict) and table.keys() == set(classes)
            return classes if is_keyed_by_label else range(len(table))

        def compute_densities(class_index: int, row: Any) -> Any:
            """Return step 3's output for one class and `row`, with a single sum put in a list."""
            result = model.gaussian_density(list_keys(model.mean)[class_index], row)
            return [result] if self.conventions.combines_features else result

        prior = [model.prior[key] for key in list_keys(model.prior)]
        if self.conventions.stores_log_priors and max(prior) <= 0:
            prior = list(map(math.exp, prior))
        adapter = SimpleNamespace(
            classes=range(len(prior)), prior=prior, gaussian_density=compute_densities
        )
        return snapshot_value(classes[self._get_reference_class().get_prediction(adapter, x)])

    def _get_reference_class(self) -> Any:
        """Return the NumPy reference class if the steps receive arrays, else the `math` one."""
        return NumpyClassifier if self.run.uses_arrays else NaiveBayesClassifier

    def _store_per_class(self, model: Any, name: str, classes: list[Any], values: Any) -> None:
        """Set the attribute `name` of `model` to `values`, which has one item per class.

        If the attribute already holds a dict, the new value is a dict keyed by `classes`. The
        values are converted to an array if the steps receive arrays.
        """
        values = self._convert_to_input_type(values)
        is_dict = isinstance(getattr(model, name, None), dict)
        setattr(model, name, dict(zip(classes, values)) if is_dict else values)

    def _convert_to_input_type(self, values: list[Any]) -> Any:
        """Return `values` as an array if the steps receive arrays, and otherwise unchanged."""
        return sys.modules["numpy"].array(values) if self.run.uses_arrays else values
