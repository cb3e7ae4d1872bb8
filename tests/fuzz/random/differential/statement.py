"""A program as a tree of statements, any of which can be left out; and its reduction."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Statement:
    parts: list = field(default_factory=list)  # lines and inner statements
    stand_in: object = ()  # the lines that take its place, as any iterable; or `parts`, to stay
    removed: bool = False

    def lines(self, lines=None):
        lines = [] if lines is None else lines
        for part in self.stand_in if self.removed else self.parts:
            if isinstance(part, Statement):
                part.lines(lines)
            else:
                lines.append(part)
        return lines

    def text(self):
        return "\n".join(self.lines()) + "\n"

    def inner(self):
        inner = [part for part in self.parts if isinstance(part, Statement)]
        return [part for part in inner if not part.removed and part.stand_in is not part.parts]


def reduce(program, still_fails):
    """Removes runs of statements, long ones first, outer ones before those inside them."""
    level = program.inner()
    while level:
        length = max(len(level) // 2, 1)
        while length:
            for start in reversed(range(0, len(level), length)):
                chosen = level[start:][:length]
                for statement in chosen:
                    statement.removed = True
                if not still_fails():
                    for statement in chosen:
                        statement.removed = False
            level = [statement for statement in level if not statement.removed]
            length //= 2
        level = [inner for statement in level for inner in statement.inner()]
