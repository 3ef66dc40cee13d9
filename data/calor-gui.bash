# shellcheck shell=bash

_calor_gui() {
  # shellcheck disable=SC2034  # bash-completion sets them all.
  local cur prev words cword split
  _init_completion -s || return

  if [[ $prev == --view ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$(LC_ALL=C "$1" --help | sed -n 's/,//g; s/^Views: //p')" -- "$cur")
  elif [[ $cur == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$(_parse_help "$1" | tr -d =)" -- "$cur")
  elif [[ $prev != --function ]]; then
    _filedir
  fi
}

complete -F _calor_gui calor-gui
