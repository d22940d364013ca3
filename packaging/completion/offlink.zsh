#compdef offlink
# Commands and options come from offlink's own help.

local -a choices
if ((CURRENT == 2)); then
  choices=(${(f)"$(${~words[1]} help | sed -n 's/^  \([a-z]\+\)  */\1:/p')"})
  _describe command choices
elif [[ $words[2] == cache ]]; then
  ((CURRENT == 3)) && compadd stats limit clear
elif [[ $PREFIX == -* ]]; then
  choices=(${(f)"$(${~words[1]} $words[2] --help 2>/dev/null |
    sed -n 's/^  \(-[-a-z]*\)\( [A-Z]\+\)\?  */\1:/p')"})
  _describe option choices
else
  _files
fi
