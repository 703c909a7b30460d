"""Writing the IR as an LLVM module. Each instruction becomes one or a few of LLVM's."""

from typing import Any

from llvmlite import ir

from ..ir.nodes import F64, I1, I64, Function, Instruction, Literal, Memory, Operand
from ..passes.effects import effects_of
from .symbols import PREFIX

_DOUBLE, _LONG, _BYTE = ir.DoubleType(), ir.IntType(64), ir.IntType(8)
_POINTER = ir.PointerType()
_WORDS = {F64: _DOUBLE, I64: _LONG, I1: ir.IntType(1)}
_ITEMS = {"d": _DOUBLE, "q": _LONG, "b": _BYTE, "?": _BYTE}
_ITEMS |= {"i": ir.IntType(32), "h": ir.IntType(16)}

_OF_FLOATS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv", "neg": "fneg"}
_OF_INTEGERS = {"add": "add", "sub": "sub", "mul": "mul", "neg": "neg"}
_OF_INTEGERS |= {"quot": "sdiv", "rem": "srem", "shl": "shl", "shr": "ashr"}
_OF_INTEGERS |= {"and": "and_", "or": "or_", "xor": "xor"}
_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!="}
_INTRINSICS = {"abs": "fabs"} | {
    name: name for name in ("sqrt", "floor", "ceil", "trunc", "rint", "copysign")
}


def lower(functions: list[Function]) -> Any:
    module, slots = _Module(), _early_slots(functions)
    for function in functions:
        module.declare(function, slots)
    for function in functions:
        _Body(module, function).write()
    return module.llvm


def _early_slots(functions: list[Function]) -> int:
    """How much of the directory LLVM may load ahead of loops and branches.

    That speeds up periodic computations. With the many branches of events and machines,
    it would load hundreds of addresses only to put them on the stack.
    """
    if any(each.is_shared for each in functions):
        return 0
    effects = map(effects_of, functions)
    return 1 + max((at for e in effects for at in e.reads | e.writes), default=0)


class _Module:
    def __init__(self) -> None:
        self.llvm = llvm = ir.Module()
        self.nothing = llvm.add_metadata([])
        self.rarely = llvm.add_metadata(
            ["branch_weights", *map(ir.IntType(32), (1, 9999))]
        )
        self._root = llvm.add_metadata(["regions"])
        self._regions: dict[str, Any] = {}

    def declare(self, function: Function, early_slots: int) -> None:
        words = [_WORDS[each.word] for each in function.blocks[0].parameters]
        shape = ir.FunctionType(_LONG, [_POINTER, *words])
        declared = ir.Function(self.llvm, shape, function.name)
        declared.attributes.add("nounwind")
        if early_slots:
            declared.args[0].attributes.dereferenceable = 8 * early_slots
            declared.args[0].attributes.align = 8
        if function.is_exported or function.is_apart:
            declared.attributes.add("noinline")
        elif not function.is_shared:
            declared.attributes.add("alwaysinline")
        declared.linkage = "" if function.is_exported else "internal"

    def external(self, name: str, result: Any, arguments: list[Any], pure: bool) -> Any:
        if name not in self.llvm.globals:
            shape = ir.FunctionType(result, [each.type for each in arguments])
            attributes = ir.Function(self.llvm, shape, name).attributes
            attributes.add("nounwind")
            if pure:
                attributes.add("readnone")
        return self.llvm.globals[name]

    def region(self, name: str) -> Any:
        """Regions are told apart as types are in type-based alias analysis."""
        if name not in self._regions:
            own = self.llvm.add_metadata([ascii(name), self._root, _LONG(0)])
            self._regions[name] = self.llvm.add_metadata([own, own, _LONG(0)])
        return self._regions[name]


class _Body:
    def __init__(self, module: _Module, function: Function) -> None:
        self._module, self._function = module, function
        self._llvm = llvm = module.llvm.globals[function.name]
        self._blocks = {number: llvm.append_basic_block() for number in function.blocks}
        self._exits: dict[int, Any] = {}
        self._builder = builder = ir.IRBuilder()
        first, *others = function.blocks.values()
        self._values = dict(zip(first.parameters, llvm.args[1:], strict=True))
        for block in others:
            builder.position_at_end(self._blocks[block.number])
            self._values |= {p: builder.phi(_WORDS[p.word]) for p in block.parameters}

    def write(self) -> None:
        for block in self._function.blocks.values():
            self._builder.position_at_end(self._blocks[block.number])
            for each in block.instructions:
                write = getattr(self, f"_{each.op}", self._calculate)
                result = write(each, *map(self._operand, each.operands))
                if each.result:
                    self._values[each.result] = result

    def _operand(self, operand: Operand) -> Any:
        if isinstance(operand, Literal):
            return ir.Constant(_WORDS[operand.word], operand.value)
        return self._values[operand]

    # Calculating

    def _calculate(self, instruction: Instruction, *values: Any) -> Any:
        op, builder = instruction.op, self._builder
        is_float = instruction.operands[0].word == F64
        if op in _COMPARISONS:
            floats = builder.fcmp_unordered if op == "ne" else builder.fcmp_ordered
            return (floats if is_float else builder.icmp_signed)(
                _COMPARISONS[op], *values
            )
        if op.endswith("_overflows"):
            checked = getattr(
                builder, f"s{op.removesuffix('_overflows')}_with_overflow"
            )
            return builder.extract_value(checked(*values), 1)
        if op in _INTRINSICS:
            name = f"llvm.{_INTRINSICS[op]}.f64"
            return builder.call(
                self._module.external(name, _DOUBLE, [*values], True), values
            )
        return getattr(builder, (_OF_FLOATS if is_float else _OF_INTEGERS)[op])(*values)

    def _to_float(self, instruction: Instruction, value: Any) -> Any:
        convert = self._builder.sitofp if value.type == _LONG else self._builder.uitofp
        return convert(value, _DOUBLE)

    def _to_int(self, instruction: Instruction, value: Any) -> Any:
        convert = self._builder.fptosi if value.type == _DOUBLE else self._builder.zext
        return convert(value, _LONG)

    def _bits(self, instruction: Instruction, value: Any) -> Any:
        return self._builder.bitcast(value, _LONG)

    def _mul_high(self, instruction: Instruction, *values: Any) -> Any:
        builder, wide = self._builder, ir.IntType(128)
        product = builder.mul(*(builder.zext(each, wide) for each in values))
        return builder.trunc(builder.lshr(product, wide(64)), _LONG)

    def _leading_zeros(self, instruction: Instruction, value: Any) -> Any:
        return self._builder.ctlz(value, ir.IntType(1)(0))

    def _select(self, instruction: Instruction, *values: Any) -> Any:
        choice = self._builder.select(*values)
        choice.set_metadata("unpredictable", self._module.nothing)
        return choice

    # Memory

    def _slot(self, instruction: Instruction, index: Any) -> Any:
        place = self._builder.gep(self._llvm.args[0], [index], source_etype=_LONG)
        address = self._builder.load(place, typ=_LONG)
        address.set_metadata("invariant.load", self._module.nothing)
        return address

    def _place(self, memory: Memory, base: Any, index: Any) -> tuple[Any, Any]:
        item = _ITEMS[memory.format.lower()]
        start = self._builder.inttoptr(base, _POINTER)
        return self._builder.gep(start, [index], inbounds=True, source_etype=item), item

    def _load(self, instruction: Instruction, base: Any, index: Any) -> Any:
        builder, memory = self._builder, instruction.detail
        place, item = self._place(memory, base, index)
        value = builder.load(place, typ=item)
        value.set_metadata("tbaa", self._module.region(memory.region))
        if memory.format == "?":
            return builder.icmp_unsigned("!=", value, item(0))
        if item in (_DOUBLE, _LONG):
            return value
        return (builder.zext if memory.format.isupper() else builder.sext)(value, _LONG)

    def _store(
        self, instruction: Instruction, base: Any, index: Any, value: Any
    ) -> None:
        builder, memory = self._builder, instruction.detail
        place, item = self._place(memory, base, index)
        if value.type != item:
            value = (builder.zext if memory.format == "?" else builder.trunc)(
                value, item
            )
        builder.store(value, place).set_metadata(
            "tbaa", self._module.region(memory.region)
        )

    # Calls and control

    def _math(self, instruction: Instruction, *values: Any) -> Any:
        name = PREFIX + instruction.detail
        return self._builder.call(
            self._module.external(name, _DOUBLE, [*values], True), values
        )

    def _call(self, instruction: Instruction, *values: Any) -> Any:
        name = PREFIX + instruction.detail
        return self._builder.call(
            self._module.external(name, _LONG, [*values], False), values
        )

    def _invoke(self, instruction: Instruction, *values: Any) -> Any:
        callee = self._module.llvm.globals[instruction.detail]
        return self._builder.call(callee, [self._llvm.args[0], *values])

    def _exit_if(self, instruction: Instruction, test: Any) -> None:
        onward = self._llvm.append_basic_block()
        branch = self._builder.cbranch(
            test, self._exit_block(instruction.detail), onward
        )
        branch.set_metadata("prof", self._module.rarely)
        self._builder.position_at_end(onward)

    def _pass_on(self, instruction: Instruction, number: Any) -> None:
        builder = self._builder
        with builder.if_then(builder.icmp_signed("!=", number, _LONG(0)), likely=False):
            builder.ret(builder.or_(number, _LONG(instruction.detail)))

    def _exit(self, instruction: Instruction) -> None:
        self._builder.branch(self._exit_block(instruction.detail))

    def _exit_block(self, number: int) -> Any:
        if number not in self._exits:
            self._exits[number] = block = self._llvm.append_basic_block()
            ir.IRBuilder(block).ret(_LONG(number))
        return self._exits[number]

    def _jump(self, instruction: Instruction, *values: Any) -> None:
        (number,) = instruction.detail
        parameters = self._function.blocks[number].parameters
        for parameter, value in zip(parameters, values, strict=True):
            self._values[parameter].add_incoming(value, self._builder.block)
        self._builder.branch(self._blocks[number])

    def _branch(self, instruction: Instruction, test: Any) -> None:
        self._builder.cbranch(
            test, *(self._blocks[each] for each in instruction.detail)
        )

    def _return(self, instruction: Instruction, value: Any) -> None:
        self._builder.ret(value)
