"""What the plug-in processes of one race share: a seed, a log, and an end."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass
class Session:
    seed: int = 0  #: for `random` and `numpy.random`
    log: str = ""  #: a file for standard error. With one, they have no standard input or output.
    settings: dict[str, str] = field(default_factory=dict)  #: environment variables
    cpu_time: float = 0.0  #: seconds, of the processes that have ended
    closers: list[Callable[[], object]] = field(default_factory=list)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Plug-ins that are started meanwhile belong to this session."""
        token = _current.set(self)
        try:
            yield
        except BaseException:
            self.close()
            raise
        finally:
            _current.reset(token)

    def close(self) -> None:
        while self.closers:
            self.closers.pop()()


_current: ContextVar[Session] = ContextVar("session")


def current_session() -> Session:
    """Outside any, a plug-in's process lasts as long as the object that calls it."""
    return _current.get(None) or Session()
