"""Makes one small mistake in a program, of a kind that a person or a printer might make."""

import re
from collections import defaultdict

TOKEN = re.compile(r'"[^"\n]*"|[%^@#!]?[A-Za-z_][\w.$]*|[%^]\d+|-?\d+(?:\.\d+(?:e[-+]\d+)?)?|->|\S')
TYPE = re.compile(r"\b(?:vector|memref|complex)<[^<>]*>|!llvm\.ptr"
                  r"|(?:\b|(?<=x))(?:[if]\d+|index)\b")
ENTRY = re.compile(r"(?:(?<={)|(?<=, ))[\w.]+ = (?:<[^<>]*>|\[[^][]*]|[^][<>{}(),\n])+(?=[,}])")
TYPES = """i1 i8 i32 i64 i128 ui8 si32 index f16 f32 f64 none !llvm.ptr complex<f32> vector<4xi32>
vector<4xf32> vector<2x4xf32> vector<f32> vector<4xindex> memref<4xf32> memref<?xi32> memref<*xf32>
!llvm.struct<(i8)> !llvm.ptr<1> !llvm.void""".split()
NUMBERS = "0 1 2 3 4 -1 7 64 300 1.5 4294967296".split()


def class_of(token):
    if token[0] in '"%^@#!':
        return token[0] + "." * ("." in token)
    if token[0].isalpha():
        return token.split(".")[0] if "." in token else "word"
    return "number" if token[-1].isdigit() else "mark"


class Mutator:
    def __init__(self, seeds, random):
        self.random = random
        self.others = defaultdict(list)
        for token in sorted({token for seed in seeds for token in TOKEN.findall(seed)}):
            self.others[class_of(token)].append(token)
        self.others["number"] = NUMBERS

    def change_token(self, text):
        tokens = list(TOKEN.finditer(text))
        words = [token for token in tokens if class_of(token[0]) != "mark"]
        old = self.random.choice(self.random.choice([tokens, words, words]))
        kind = class_of(old[0])
        near = [token[0] for token in tokens if class_of(token[0]) == kind]
        new = self.random.choice([
            "", f"{old[0]} {old[0]}", old[0][:-1], self.random.choice(near),
            *self.random.choices(self.others[kind], k=4),
        ])
        return text[:old.start()] + new + text[old.end():]

    def change_type(self, text):
        """Once, or everywhere, which gets past the check that uses agree with definitions."""
        old = self.random.choice(list(TYPE.finditer(text)) or [TOKEN.search(text)])
        new = self.random.choice(TYPES)
        if self.random.random() < 0.2:
            return text[:old.start()] + new + text[old.end():]
        return text.replace(old[0], new)

    def change_op(self, text):
        names = re.findall(r"(?<![#!.\w])[a-z]+\.[\w.]+", text)
        old = self.random.choice([name for name in names if name != "func.func"] or ["return"])
        return text.replace(old, self.random.choice(self.others[class_of(old)] or names), 1)

    def change_line(self, text):
        lines = text.splitlines()
        line = lines.pop(self.random.randrange(len(lines)))
        for _ in range(self.random.randrange(3)):
            lines.insert(self.random.randrange(len(lines) + 1), line)
        return "\n".join(lines)

    def drop_attribute(self, text):
        entries = list(ENTRY.finditer(text))
        if not entries:
            return self.change_token(text)
        entry = self.random.choice(entries)
        return re.sub(r", \0|\0(, )?", "", f"{text[:entry.start()]}\0{text[entry.end():]}")

    def mutate(self, text):
        changes = [self.change_token, self.change_type, self.change_op, self.change_line,
                   self.drop_attribute]
        return self.random.choices(changes, weights=[11, 6, 2, 1, 1])[0](text)
