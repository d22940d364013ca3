# Completion for offlink. Commands and options come from its own help.
# shellcheck shell=bash

_offlink() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} words
  # Bash splits --option=value into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=

  if ((COMP_CWORD == 1)); then
    words=$("$program" help | sed -n 's/^  \([a-z]\+\)  .*/\1/p')
  elif [[ $command == cache ]]; then
    ((COMP_CWORD == 2)) && words="stats limit clear"
  elif [[ $current == -* ]]; then
    words="--help $("$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-[-a-z]*\).*/\1/p')"
  else
    case $previous in
    --format) words="bundle offload-binary" ;;
    --gpu) words="gfx90a gfx942 gfx1100" ;;
    --kind) words="hip openmp cuda" ;;
    --fail-on) words="occupancy scratch spills vgprs agprs sgprs lds code mode added removed" ;;
    --arch | --keep) words="gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1200" ;;
    esac
  fi
  # With no words, "-o default" completes file names.
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}

complete -o default -F _offlink offlink
