"""How lit runs a test. Its workers import this, so it cannot be part of lit.cfg.py."""
import lit
import lit.formats


class Format(lit.formats.ShTest):
    def __init__(self):
        # The tests need a real shell, which lit 23 gives only to those who insist.
        insist = {"force_execute_external": True} if lit.__versioninfo__[0] >= 23 else {}
        super().__init__(execute_external=True, **insist)
