"""Rewrite a function's body so that `cupyx.jit` sees only loops, branches and calls of steps.

`a, b = s.x[i], 1` turns into calls of `load`, `attribute`, `item`, `pack` and `assign`, which
`translate` supplies. Every node keeps its line, for error messages.
"""

import ast
import builtins
import linecache
import re
from functools import lru_cache
from types import FunctionType
from typing import Any

from metaheur.kernels.cuda.jit import Refused

_PLAIN = (ast.Break, ast.Continue, ast.Pass)


def identifier(name: str, suffix: str) -> str:
    """A name for C++. The suffix keeps it clear of keywords and of CUDA's own names."""
    # CuPy substitutes operands for the text "in0" and "in1", even within a name like "min1".
    return re.sub(r"[^A-Za-z0-9_]|(?<=in)(?=\d)|(?<=out)(?=\d)", "_", name) + "_" + suffix


def simplify(function: FunctionType) -> list[ast.stmt]:
    """The body of `function`, which begins by assigning `argument(k)` to each parameter."""
    node, rewriter = _definition(function), _Rewriter(function)
    if node.args.vararg or node.args.kwarg or node.args.kwonlyargs:
        raise Refused("it has *args, **kwargs or keyword-only parameters", node.lineno)
    body = []
    for k, parameter in enumerate(node.args.posonlyargs + node.args.args):
        name = ast.Name(parameter.arg)
        body += _at(node, rewriter.assign(name, _step("argument", k)))
    written = node.body if isinstance(node.body, list) else _at(node, [ast.Return(node.body)])
    body += rewriter.block(written)
    return body if _always_returns(written) else body + _at(written[-1], [_do("give", None)])


def _definition(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    code = function.__code__
    found = _definitions("".join(linecache.getlines(code.co_filename)))
    nodes = found.get((code.co_name, code.co_firstlineno), [])
    if len(nodes) != 1:
        reason = "its source cannot be found (not in a file or notebook, or edited after import)"
        raise Refused(reason, code.co_firstlineno)
    return nodes[0]


@lru_cache(256)
def _definitions(source: str) -> dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]]:
    """By name and first line, as a code object states them."""
    found: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first = node.decorator_list[0] if node.decorator_list else node
            found[node.name, first.lineno] = [node]
    return found


def _always_returns(body: list[Any]) -> bool:
    match body[-1:]:
        case [ast.If(body=then, orelse=otherwise)]:
            return _always_returns(then) and _always_returns(otherwise)
        case [ast.While(test=ast.Constant(value=True)) as loop]:
            return not any(isinstance(node, ast.Break) for node in ast.walk(loop))
    return any(isinstance(node, ast.Return) for node in body)


def _step(name: str, *arguments: Any) -> ast.Call:
    nodes = [node if isinstance(node, ast.expr) else ast.Constant(node) for node in arguments]
    return ast.Call(ast.Name(name), nodes, [])


def _do(name: str, *arguments: Any) -> ast.stmt:
    return ast.Expr(_step(name, *arguments))


def _at(original: Any, nodes: list[Any]) -> list[Any]:
    """Give the line of `original` to all new nodes."""
    for node in nodes:
        if not hasattr(node, "lineno"):
            node.lineno = original.lineno
            _at(original, list(ast.iter_child_nodes(node)))
    return nodes


def _unsupported(node: Any) -> Refused:
    return Refused(f"`{ast.unparse(node).splitlines()[0]}` is not supported", node.lineno)


class _Rewriter:
    def __init__(self, function: FunctionType) -> None:
        code = function.__code__
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        self.outer = vars(builtins) | function.__globals__
        self.outer |= dict(zip(code.co_freevars, cells, strict=True))
        self.count = self.depth = 0
        self.variables = {name: self.fresh(name) for name in code.co_varnames + code.co_cellvars}

    def fresh(self, name: str) -> str:
        self.count += 1
        return identifier(name, f"v{self.count}")

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        return [new for node in body for new in _at(node, self.statement(node))]

    def nested(self, body: list[ast.stmt]) -> list[ast.stmt]:
        self.depth += 1
        body = self.block(body)
        self.depth -= 1
        return body

    def statement(self, node: ast.stmt) -> list[ast.stmt]:
        value = self.expression
        match node:
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target, value=ast.expr()):
                return self.assign(target, value(node.value))
            case ast.Assign(targets=targets):
                held, kept = self.hold(value(node.value))
                return held + [new for target in targets for new in self.assign(target, kept)]
            case ast.AugAssign(target=ast.Subscript() as target):
                held, index = self.hold(value(target.slice))  # the index is worked out once
                element = _step("item", value(target.value), index)
                changed = _step("operate", type(node.op), element, value(node.value))
                return [*held, _do("store", value(target.value), index, changed)]
            case ast.AugAssign(target=target):
                changed = _step("operate", type(node.op), value(target), value(node.value))
                return self.assign(target, changed)
            case ast.If():
                test = _step("truth", value(node.test))
                return [ast.If(test, self.nested(node.body), self.nested(node.orelse))]
            case ast.While(orelse=[]):
                return [ast.While(_step("truth", value(node.test)), self.nested(node.body), [])]
            case ast.For(orelse=[]):
                return self.loop(node)
            case ast.Return():
                return [_do("give", value(node.value) if node.value else None)]
            case ast.Expr():
                return [ast.Expr(value(node.value))]
            case ast.AnnAssign():
                return []
        if isinstance(node, _PLAIN):
            return [node]
        raise _unsupported(node)

    def loop(self, node: ast.For) -> list[ast.stmt]:
        enter, counter = _do("enter", self.expression(node.iter)), ast.Name(self.fresh("k"))
        self.depth += 1
        body = self.assign(node.target, _step("current", counter)) + self.block(node.body)
        self.depth -= 1
        return [enter, ast.For(counter, _step("bounds"), body, [], None), _do("leave")]

    def hold(self, value: ast.expr) -> tuple[list[ast.stmt], ast.expr]:
        name = self.fresh("held")
        return [_do("assign", "it", name, value)], _step("load", "it", name, 0)

    def assign(self, target: ast.expr, value: ast.expr) -> list[ast.stmt]:
        match target:
            case ast.Name(id=name):
                if not self.depth:  # the old value is gone for good, so the type may change
                    self.variables[name] = self.fresh(name)
                return [_do("assign", name, self.variables[name], value)]
            case ast.Attribute():
                return [_do("set_field", self.expression(target.value), target.attr, value)]
            case ast.Subscript():
                array, index = self.expression(target.value), self.expression(target.slice)
                return [_do("store", array, index, value)]
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                held, kept = self.hold(value)
                for k, part in enumerate(parts):
                    held += self.assign(part, _step("unpack", kept, k, len(parts)))
                return held
        raise _unsupported(target)

    def expression(self, node: Any) -> ast.expr:
        return _at(node, [self._expression(node)])[0]

    def _expression(self, node: Any) -> ast.expr:
        value = self.expression
        match node:
            case ast.Name(id=name) if name in self.variables:
                return _step("load", name, self.variables[name], node.lineno)
            case ast.Name(id=name):
                if name not in self.outer:
                    raise Refused(f"the name {name!r} is not defined", node.lineno)
                return ast.Constant(self.outer[name])
            case ast.BinOp():
                return _step("operate", type(node.op), value(node.left), value(node.right))
            case ast.UnaryOp():
                return _step("operate", type(node.op), value(node.operand))
            case ast.Compare():
                sides = [value(side) for side in (node.left, *node.comparators)]
                links = zip(map(type, node.ops), sides, sides[1:], strict=False)
                return _step("every", *[_step("operate", *link) for link in links])
            case ast.BoolOp():
                name = "every" if isinstance(node.op, ast.And) else "either"
                return _step(name, *map(value, node.values))
            case ast.IfExp():
                return _step("choose", value(node.test), value(node.body), value(node.orelse))
            case ast.Tuple():
                return _step("pack", *map(value, node.elts))
            case ast.Attribute():
                return _step("attribute", value(node.value), node.attr)
            case ast.Subscript():
                return _step("item", value(node.value), value(node.slice))
            case ast.Slice(step=None):
                ends = [value(end) if end else None for end in (node.lower, node.upper)]
                return _step("span", *ends)
            case ast.Call() if all(keyword.arg for keyword in node.keywords):
                call = _step("call", value(node.func), *map(value, node.args))
                call.keywords = [ast.keyword(word.arg, value(word.value)) for word in node.keywords]
                return call
            case ast.Constant():
                return node
        raise _unsupported(node)
