; Written by `python -m ruledeck.ui.colour.helix`. Edit words.py instead.
((identifier) @type (#match? @type "^[A-Z]"))
((identifier) @constant.builtin (#any-of? @constant.builtin "false" "it" "me" "none" "result" "this"
  "true" "viewer"))
((identifier) @keyword (#any-of? @keyword "action" "after" "and" "as" "assert" "at" "avoid"
  "becomes" "before" "bot" "break" "by" "chance" "changes" "clamped" "conceal" "continue" "copy"
  "create" "def" "destroy" "each" "else" "end" "enum" "error" "expect" "extend" "finish" "for"
  "from" "game" "given" "hidden" "if" "in" "instead" "invariant" "is" "kind" "leaves" "legal" "let"
  "measure" "modify" "move" "named" "no" "not" "nothing" "of" "offer" "option" "or" "others"
  "otherwise" "outward" "pay" "perform" "phase" "pick" "play" "prefer" "priority" "private"
  "proceed" "public" "quiet" "record" "refused" "remove" "repeat" "replace" "require" "resets"
  "restrict" "return" "reveal" "ruledeck" "say" "scores" "secretly" "seed" "set" "settle" "show"
  "shown" "shuffle" "start" "tag" "test" "tests" "times" "to" "together" "unchecked" "use" "var"
  "variant" "waive" "whenever" "while" "winners" "with" "your" "zone"))
["and" "as" "assert" "break" "continue" "def" "else" "for" "from" "if" "in" "is" "not" "or" "return"
  "while" "with"] @keyword
[(integer) (float)] @constant.numeric
(string) @string
(comment) @comment
