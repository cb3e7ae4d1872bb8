"""What a campaign needs from each kind of random program."""

from abc import ABC, abstractmethod


class Kind(ABC):
    """`programs` is always a dictionary from seeds to what `generate` gave."""

    name: str
    version: str  # changes when a seed gives another program
    prefix: str  # of the files in which failures are saved
    batch_size: int
    is_portable = False  # whether one batch serves both targets

    @abstractmethod
    def generate(self, seed):
        """A Statement."""

    def generate_all(self, seeds):
        return {seed: self.generate(seed) for seed in seeds}

    @abstractmethod
    def prepare(self, programs, target):
        """A Batch without its answers."""

    @abstractmethod
    def answers(self, programs, target, batch):
        """The line that each program must print."""

    def second_answers(self, batch):
        """The same from another route through the stock tools, for when the first may be wrong."""
        return batch.answers

    def source(self, programs):
        """The C that their module is made from, if it is."""
        return None

    def are_defined(self, programs, target):
        """Whether reduction has left them free of undefined behaviour."""
        return True

    def build(self, programs, target):
        batch = self.prepare(programs, target)
        batch.answers = self.answers(programs, target, batch)
        return batch
