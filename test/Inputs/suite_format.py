"""How lit runs a test. Its workers import this, so it cannot be part of lit.cfg.py."""
import lit
import lit.formats
import lit.Test


def needs_openmp_on_gpu(text):
    """A test can do without if it asks, or if it is an execution test with a HIP half."""
    if "%if openmp-runtime" in text:
        return False
    return (any(word in text for word in ("%{omp}", "%{omp-noarch}", "%{openmp-libraries}"))
            or ("%{as-openmp}" in text and "%{as-hip" not in text))


class Format(lit.formats.ShTest):
    def __init__(self):
        # The tests need a real shell, which lit 23 gives only to those who insist.
        insist = {"force_execute_external": True} if lit.__versioninfo__[0] >= 23 else {}
        super().__init__(execute_external=True, **insist)

    def execute(self, test, lit_config):
        if "openmp-runtime" not in test.config.available_features:
            with open(test.getSourcePath(), errors="replace") as source:
                if needs_openmp_on_gpu(source.read()):
                    return lit.Test.Result(lit.Test.UNSUPPORTED, "no OpenMP device runtime")
        return super().execute(test, lit_config)
