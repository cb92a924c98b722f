# shellcheck shell=bash
# Bash completion for msprof and msopprof. It also works alone: source this file.

# A line for each option: its command, its name, the kind of its value, and the choices.
_msprof_table() {
    cat <<'END'
@COMPLETIONS msprof
@COMPLETIONS op
@COMPLETIONS simulator
END
}

# Fills `words` from the line up to the cursor, without quotes; bash's own list is also split at
# = and :. For the same reason bash will leave the last word's beginning, `kept`, as it is.
_msprof_split() {
    local line=${COMP_LINE:0:COMP_POINT} at letter quote='' word='' begun=''
    words=() kept=''
    for ((at = 0; at < ${#line}; at++)); do
        letter=${line:at:1}
        if [[ $letter == "\\" && $quote != "'" ]]; then
            at=$((at + 1))
            word+=${line:at:1}
        elif [[ $letter == "$quote" ]]; then
            quote=''
        elif [[ $quote ]]; then
            word+=$letter
        elif [[ $letter == [\"\'] ]]; then
            quote=$letter
        elif [[ $letter == [[:space:]] ]]; then
            [[ -z $begun ]] || words+=("$word")
            word='' kept='' begun=''
            continue
        else
            word+=$letter
            [[ $letter != [=:] || ${COMP_WORDBREAKS-=:} != *"$letter"* ]] || kept=$word
        fi
        begun=1
    done
    words+=("$word")
}

# Usage: _msprof_offer PREFIX COMPGEN_ARGUMENT...
_msprof_offer() {
    local prefix=$1 word
    shift
    while IFS= read -r word; do
        word=$prefix$word
        COMPREPLY+=("${word#"$kept"}")
    done < <(compgen "$@")
}

_msprof_paths() {
    compopt -o filenames 2>/dev/null
    _msprof_offer "" "$1" -- "$2"
    # Bash cannot tell a folder by the end of its name.
    if [[ $kept && ${#COMPREPLY[@]} == 1 && -d $kept${COMPREPLY[0]} ]]; then
        COMPREPLY[0]+=/
        compopt -o nospace 2>/dev/null
    fi
}

# Usage: _msprof_value "KIND CHOICES" TYPED
_msprof_value() {
    local choices=${1#* } typed=$2
    case $1 in
    one\ *) _msprof_offer "" -W "${choices//|/ }" -- "$typed" ;;
    list\ *) _msprof_offer "${typed%"${typed##*,}"}" -W "${choices//|/ }" -- "${typed##*,}" ;;
    directory) _msprof_paths -d "$typed" ;;
    file) _msprof_paths -f "$typed" ;;
    esac
}

_msprof() {
    local command=msprof owner name kind word awaited='' options=() words kept
    local -A kinds=() subcommands=([op]=1)
    COMPREPLY=()

    _msprof_split
    local typed=${words[-1]}
    [[ ${words[0]} != *msopprof ]] || command=op
    words=("${words[@]:1:${#words[@]}-2}")

    while read -r owner name kind; do
        kinds["$owner $name"]=$kind
        [[ $owner == msprof || $owner == simulator ]] || subcommands[$owner]=1
    done < <(_msprof_table)

    for word in "${words[@]}"; do
        if [[ $awaited ]]; then
            awaited=
        elif [[ $word == --?* ]]; then
            [[ $word == *=* || ${kinds["$command $word"]:-flag} == flag ]] || awaited=$word
        elif [[ $command == msprof && ${subcommands[$word]:-} || "$command $word" == 'op simulator' ]]; then
            command=$word
        elif [[ $command == @(msprof|op|simulator) ]]; then
            _msprof_paths -f "$typed" # an argument of the application
            return
        fi
    done

    if [[ $awaited ]]; then
        _msprof_value "${kinds["$command $awaited"]}" "$typed"
    elif [[ $typed == --*=* ]]; then
        kept=${kept#*=}
        _msprof_value "${kinds["$command ${typed%%=*}"]:-}" "${typed#*=}"
    elif [[ $typed == -* ]]; then
        for name in "${!kinds[@]}"; do
            [[ $name == "$command "* ]] || continue
            if [[ ${kinds[$name]} == flag ]]; then options+=("${name#* }"); else options+=("${name#* }="); fi
        done
        _msprof_offer "" -W "${options[*]}" -- "$typed"
        [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null
    elif [[ $command != @(msprof|op|simulator) ]]; then
        [[ $command != @(stats|advise|diff|report) ]] || _msprof_paths -d "$typed"
    else
        [[ $command != msprof ]] || _msprof_offer "" -W "${!subcommands[*]}" -- "$typed"
        [[ $command != op ]] || _msprof_offer "" -W simulator -- "$typed"
        [[ -z $typed ]] || _msprof_paths -c "$typed"
    fi
    return 0
}

complete -F _msprof msprof msopprof
