"""Adds an import hook of last resort. Every start pays for this file, so the work is elsewhere."""
import os
import sys


class LastResort:
    skill = os.path.realpath(os.environ.get("SKILL_DIR", os.devnull))

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        frame = sys._getframe(1)
        while frame and frame.f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
            frame = frame.f_back
        if not frame or not cls.owns(frame.f_code.co_filename, frame.f_globals.get("__name__")):
            return None
        import _shim_import

        return _shim_import.spec_for(name, frame, cls.skill)

    @classmethod
    def owns(cls, file, module):
        if file.startswith("<"):
            return module == "__main__"
        return os.path.realpath(file).startswith(cls.skill + os.sep) and "site-packages" not in file


sys.meta_path.append(LastResort)
