# shellcheck shell=bash
# shellcheck disable=SC2154  # The build puts _calor_lists before this; bash-completion sets the rest.

_calor_offer() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -P "${3-}" -- "$2")
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
}

_calor_knob() {
  local knobs=${_calor_lists[knobs $1]-${_calor_lists[knobs hotspots]}}
  if [[ $cur == *=* ]]; then
    _calor_offer "$knobs" "$cur"
    # Bash starts a word after the equals sign.
    COMPREPLY=("${COMPREPLY[@]#*=}")
  else
    _calor_offer "$(sed -E 's/=[^ ]*/=/g' <<<"$knobs")" "$cur"
  fi
}

_calor_value() {
  local option=$1 analysis=$2 values=${_calor_lists[values $1]-} last=${cur##*,}
  case $option:${_calor_lists[kind $option]} in
  -knob:*) _calor_knob "$analysis" ;;
  -target-pid:*) _pids ;;
  -target-process:*) _pnames ;;
  *:DIR | *:FILE) _filedir ;;
  *:KEY=VALUE) _calor_offer "$(sed -E 's/[^ ]+/&=/g' <<<"$values")" "$cur" ;;
  *) _calor_offer "$values" "$last" "${cur%"$last"}" ;;
  esac
}

_calor() {
  # shellcheck disable=SC2034
  local cur prev words cword action='' analysis='' option i
  _init_completion -n '=:' || return

  for ((i = 1; i < cword; i++)); do
    option=${words[i]/#--/-}
    option=${_calor_lists[name $option]-$option}
    if [[ $action == -collect* && ($option == - || $option != -*) ]]; then
      _calor_target "$i"
      return
    fi
    [[ ! -v "_calor_lists[options $option]" ]] || action=$option
    [[ -v "_calor_lists[kind $option]" ]] || continue
    if ((++i == cword)); then
      _calor_value "$option" "$analysis"
      return
    fi
    [[ $option != -collect* ]] || analysis=${words[i]}
  done
  if [[ $action == -collect* && $cur != -* ]]; then
    _calor_target "$cword"
  else
    _calor_offer "${_calor_lists[options $action]}" "${cur/#--/-}"
  fi
}

# The program completes as it would by itself. Bash's own words are split at "=" and ":" too.
_calor_target() {
  local wanted=$1 at=0 joined='' i
  [[ ${words[wanted]} != -- ]] || ((wanted++))
  for ((i = 0; i < wanted; i++)); do
    joined=''
    while [[ $joined != "${words[i]}" ]] && ((at < COMP_CWORD)); do
      joined+=${COMP_WORDS[at++]}
    done
  done
  _command_offset "$at"
}

complete -F _calor calor
