"""The exceptions and warnings of Warpsmith. Those with details keep them through pickling."""


class Error(Exception):
    """The base of every exception that Warpsmith raises."""


class InvalidInput(Error, ValueError):
    """The caller's input is wrong: an unknown CRS, a malformed file, an unusable array."""


class ParseError(InvalidInput):
    """PTX text has broken syntax. `line` and `column` count from 1."""

    def __init__(self, message: str, line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class FailedPoints(InvalidInput):
    """`count` points could not be transformed, in a call with `errcheck=True`."""

    def __init__(self, message: str, count: int = 0) -> None:
        super().__init__(message)
        self.count = count


class Unsupported(Error, NotImplementedError):
    """The input is valid, but Warpsmith or the chosen device does not provide what it asks for."""


class DeviceError(Error, RuntimeError):
    """The CUDA driver is missing, or a call to it failed with the CUresult `result`."""

    def __init__(self, message: str, result: int = 0, jit_log: str = "", secondary: str = "") -> None:
        super().__init__(message)
        self.result = result
        self.jit_log = jit_log
        self.secondary = secondary


class Cancelled(Error):
    """A progress callback returned False. The outputs are partly written."""


class InternalError(Error, RuntimeError):
    """A bug in Warpsmith."""


class WarpsmithWarning(UserWarning):
    """A ballpark datum shift, a missing grid, or a qualification file that is ignored."""
