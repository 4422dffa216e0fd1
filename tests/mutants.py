"""Small faults in a solution's code: other operators, constants, axes and comparisons, and swapped arguments."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Mult],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr, ast.BitXor],
}
COMPARISONS = {
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq],
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt, ast.Lt],
}
METHODS = {
    "mean": "sum",
    "sum": "mean",
    "max": "min",
    "min": "max",
    "amax": "amin",
    "argmax": "argmin",
    "argmin": "argmax",
    "any": "all",
}


def changed(node, **fields):
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def replacements(node, arguments):
    """What may stand in for `node`, in a function whose parameters are `arguments`."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            return [changed(node, op=other()) for other in OPERATORS.get(type(op), [])]
        case ast.UnaryOp(operand=operand):
            return [operand]
        case ast.Compare(ops=[op]):
            return [changed(node, ops=[other()]) for other in COMPARISONS.get(type(op), [])]
        case ast.Constant(value=bool(value)):
            return [ast.Constant(not value)]
        case ast.Constant(value=int(value)):  # axes among them
            return [ast.Constant(value + 1), ast.Constant(value - 1)]
        case ast.Constant(value=float(value)):
            return [
                ast.Constant(round(value + 0.05, 9)),
                ast.Constant(round(value - 0.05, 9)),
                ast.Constant(value + 1),
            ]
        case ast.Call(keywords=keywords) if keywords:
            return [changed(node, keywords=[k for k in keywords if k is not gone]) for gone in keywords]
        case ast.Attribute(attr="T", value=value):
            return [value]
        case ast.Attribute(attr=name) if name in METHODS:
            return [changed(node, attr=METHODS[name])]
        case ast.Name(id=name, ctx=ast.Load()) if name in arguments:
            others = [ast.Name(other, ast.Load()) for other in arguments if other != name]
            return [*others, *map(ast.Constant, (1, 2, 3, 4, 0.1, 0.5))]
        case ast.Expr(value=ast.Call()) | ast.Assign(value=ast.Constant()):
            return [ast.Pass()]
    return []


class Swap(ast.NodeTransformer):
    def __init__(self, place, new):
        self.place, self.new = place, new

    def visit(self, node):
        return self.new if getattr(node, "place", None) == self.place else self.generic_visit(node)


def mutants(source):
    """Each mutant's source, by the line in which it differs."""
    tree = ast.parse(source)
    for place, node in enumerate(ast.walk(tree)):
        node.place = place
    lines = ast.unparse(tree).splitlines()
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        arguments = [argument.arg for argument in function.args.args if argument.arg != "self"]
        for node in (node for statement in function.body for node in ast.walk(statement)):
            for new in replacements(node, arguments):
                mutant = ast.unparse(Swap(node.place, new).visit(copy.deepcopy(tree)))
                old, line = next(pair for pair in zip(lines, mutant.splitlines()) if pair[0] != pair[1])
                yield (f"no {old.strip()}" if isinstance(new, ast.Pass) else line.strip()), mutant
