"""What it takes to work out one expression by hand, once its operands are known."""

import ast
import random
from types import ModuleType
from typing import Any

import numpy as np

from nnkit.checks.watch import is_students
from nnkit.teach.viva.sites import FILE, CodeSite
from nnkit.teach.viva.values import ValueSummary, is_array, summarise

ONLY_THE_SHAPE = {"shape", "ndim", "size", "dtype", "device", "len", "dim", "numel", "isinstance", "type"}
ONLY_THE_SHAPE |= {"zeros_like", "ones_like", "empty_like"}
UNFILLED = {"empty", "empty_like", "ndarray"}
NO_WORK = {"array", "asarray", "asanyarray", "tensor", "as_tensor", "copy", "clone", "detach", "astype", "double"}
NO_WORK |= {"float", "list", "tuple", "dict", "tolist", "numpy", "item", "range", "zip", "enumerate", "print"}
NO_WORK |= {"zeros", "ones", "atleast_1d", "atleast_2d", "requires_grad_", "append", "extend", "add", "items"}
PRODUCTS = {"dot", "matmul", "mm", "einsum", "tensordot", "inner"}
LONG = {"solve", "inv", "pinv", "lstsq", "eig", "eigh", "eigvals", "eigvalsh", "svd", "cholesky", "polyfit", "conv2d"}
LONG |= {"std", "var", "cov", "standardize", "log_loss_gradient", "cross_entropy", "backward", "grad"}
# What these give does not depend on the order in which a set yields its members.
ANY_ORDER = {"len", "sorted", "sum", "min", "max", "any", "all", "set", "frozenset", "isinstance", "print", "add"}
ANY_ORDER |= {"update", "discard", "remove", "issubset", "issuperset", "union", "intersection", "difference"}

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
TORCHS_DRAWS = ("rand", "normal", "bernoulli", "multinomial", "dropout", "uniform")
FROM_0_TO_1 = {"random", "rand", "random_sample"}


def verb(site: CodeSite) -> str:
    """The last word of what is called or looked up, such as `sum` for `x.sum(axis=0)`."""
    if isinstance(site.node, ast.Attribute):
        return site.node.attr
    if isinstance(site.node, ast.Call):
        return getattr(site.node.func, "attr", None) or getattr(site.node.func, "id", "")
    return ""


def _file_of(function: Any) -> str:
    return getattr(getattr(function, "__code__", None), "co_filename", "")


def is_random(site: CodeSite, operands: list[Any]) -> bool:
    """Is it a call that draws at random? A call's first operand is the function."""
    if not isinstance(site.node, ast.Call) or not operands or _file_of(operands[0]) == FILE:
        return False
    function, owner = operands[0], getattr(operands[0], "__self__", None)
    module = str(getattr(function, "__module__", ""))
    if (module.startswith("torch") or is_array(owner)) and verb(site).startswith(TORCHS_DRAWS):
        return True
    return module.startswith("numpy.random") or any(isinstance(each, GENERATORS) for each in (owner, *operands[1:]))


def is_unknowable(site: CodeSite, operands: list[Any], value: Any) -> bool:
    """Does it depend on the order of a set, or on code in a file that is not on the sheet?"""
    if isinstance(value, set | frozenset) and len(value) > 1 and site.feeds:
        return True
    if not isinstance(site.node, ast.Call) or not operands:
        return False
    file = _file_of(operands[0])
    if file and file != FILE and is_students(file):
        return True
    given = [getattr(operands[0], "__self__", None), *operands[1:]]
    return file != FILE and verb(site) not in ANY_ORDER and any(isinstance(each, set | frozenset) for each in given)


def cost(site: CodeSite, operands: list[Any], seen: list[ValueSummary], result: ValueSummary) -> float:
    """Estimate the effort: about one for each small sum or comparison, and less for picking out or copying."""
    size, word = max(1, len(result.entries)), verb(site)
    owner = getattr(operands[0], "__self__", None) if operands and isinstance(site.node, ast.Call) else None
    seen = [summarise(owner), *seen] if is_array(owner) else seen
    largest = max([size, *(len(each.entries) for each in seen)])
    is_product = word in PRODUCTS or isinstance(getattr(site.node, "op", None), ast.MatMult)
    if is_product:
        inner = [each.shape[-1] for each in seen if each.shape]
        return size * (inner[0] if inner else 1)
    match site.node:
        case ast.Call() if word in NO_WORK | UNFILLED | ONLY_THE_SHAPE or (operands and _file_of(operands[0]) == FILE):
            return 0
        case ast.Call():
            return 5 * largest if word in LONG else 0.7 * largest
        case ast.Attribute():
            is_data = result.text and word not in ONLY_THE_SHAPE and not isinstance(operands[0], ModuleType)
            return 0.3 * size if is_data else 0
        case ast.Subscript():
            return 0.3 * size
        case ast.UnaryOp():
            return 0.3 * size if operands else 0
        case ast.BinOp() | ast.Compare() | ast.AugAssign():
            return size
        case ast.Assign([ast.Subscript()]):
            return 1
    return 0
