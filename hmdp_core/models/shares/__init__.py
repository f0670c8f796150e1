"""The statistics behind ``HMDP.prevalence`` and ``HMDP.difference`` (chapter 18)."""
