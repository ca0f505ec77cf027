"""The spellings of codes that a program fills in, such as `{name}` and `%s`.

`messages.find_codes` reads a whole segment with these. Projects store word counts and n-grams that
leave placeholders out, so a change here needs a migration.
"""

import re

_PRINTF = r"[-+#']?[0-9]*(?:\.[0-9*]+)?(?:ll?|hh?|z)?[sdiufxXc]"
_NUMBERED_PRINTF = r"[-+#']?[0-9]*(?:\.[0-9*]+)?(?:ll?|hh?|z)?[sdiufxXceEgGr@]"

# It has no groups. It is ASCII, or the `%d` of `有%d个` would be missed.
PLACEHOLDERS = re.compile(
    "|".join(
        (
            r"\$?\{\{\{[^{}]{1,80}\}\}\}|\$?\{\{[^{}]{1,80}\}\}",  # {{ user.name | upper }}
            r"\{%-? [^{}]{1,200}%\}",  # {% url 'home' %}
            r"\{ ?\$[A-Za-z][A-Za-z0-9_-]* ?\}",  # Fluent's { $user }
            # {}, {0}, {user.name!r}, {0:N2}, {price, number}, ${HOME}, %{count}
            r"[$%#]?\{(?:[A-Za-z0-9_@][A-Za-z0-9_.\[\]-]*)?(?:![rsa])?"
            r"(?::[^{} ;]*|, ?(?:number|date|time|spellout|ordinal|duration)\b[^{}]*)?\}",
            r"\{[0-9]+(?:, ?-?[0-9]+)?(?::[^{} ][^{}]{0,40})?\}",  # .NET's {0,-8:d MMM}
            r"%(?:[0-9]+\$)?#@\w+@",  # Apple's %#@items@
            rf"%(?:[0-9]+\$|\([A-Za-z0-9_.-]+\)|<\w+>){_NUMBERED_PRINTF}",  # %1$s, %(name)s, %<n>d
            r"%%\w+%%|\B%[A-Za-z_][A-Za-z0-9_]{2,}%(?![sd]\b)",  # %name%
            rf"%{_PRINTF}\b|%@",  # not the start of a word, as in "50%de"
            r"\B%[sd]",  # %dms
            r"(?<![0-9])%L?(?:n\b|[1-9](?![0-9]|[.,][0-9]))",  # Qt's %n and %1
            r"\$t\([^()]{1,200}\)",  # i18next's $t(brand.name)
            r"\$[A-Za-z][A-Za-z0-9_]+\$",  # a browser extension's $TITLE$
            r"(?<![^\s(\"'“„«‘>]):[A-Za-z][A-Za-z_]*[A-Za-z](?![\w:])",  # Laravel's :name
        )
    ),
    re.ASCII,
)
