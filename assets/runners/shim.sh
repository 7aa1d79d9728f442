#!/bin/sh
# Stands on PATH for go, cargo, python and pytest, so that a run inside a Makefile or a script reports its tests too.
tool=${0##*/}
shims=${0%/*}
case $PATH in *"$shims:"*) PATH=${PATH%%"$shims:"*}${PATH#*"$shims:"} ;; esac
[ -n "$SCHOOL_RESULTS" ] || exec "$tool" "$@"

announce() {
  echo "{\"type\":\"printed\",\"format\":\"$tool\"}" >> "$SCHOOL_RESULTS/records"
  unset SCHOOL_RESULTS
}

# Go takes -C only as its first flag, before or after the command.
case "$tool $1 $2" in
  "go -C "*) cd "$2" && shift 2 || exit ;;
  "go test -C") cd "$3" && shift 3 && set -- test "$@" || exit ;;
  "go test -C="*) cd "${2#-C=}" && shift 2 && set -- test "$@" || exit ;;
esac

# cargo takes a toolchain and some of its flags before the command.
early=
while [ "$tool" = cargo ]; do
  case $1 in
    +* | --locked | --offline | --frozen) early="$early $1" && shift ;;
    *) break ;;
  esac
done

case "$tool $1" in
  "go test")
    shift
    announce
    # One old failure must not hide the tests after it.
    for word; do
      shift
      case $word in -failfast | --failfast) ;; *) set -- "$@" "$word" ;; esac
    done
    exec go test -json -count=1 ${SCHOOL_GO_TESTS:+"-run=$SCHOOL_GO_TESTS"} "$@"
    ;;
  "cargo test" | "cargo t")
    shift
    announce
    targets=$SCHOOL_CARGO_TARGETS
    for word; do
      shift
      case $word in
        --lib | --bin* | --test* | --doc | --example* | --bench* | --all-targets | -p* | --package* | --manifest-path*)
          targets=
          set -- "$@" "$word"
          ;;
        # Quiet output names no tests, verbose output no files, and uncaptured output could pass for results.
        -q | --quiet | -v* | --verbose | --no-fail-fast | --nocapture | --no-capture) ;;
        *) set -- "$@" "$word" ;;
      esac
    done
    CARGO_TERM_COLOR=never exec cargo $early test --no-fail-fast $targets "$@" 2>&1
    ;;
  py*)
    case ":$PYTHONPATH:" in
      *":$SCHOOL_PYTHON_HOOKS:"*) ;;
      *) export PYTHONPATH="$SCHOOL_PYTHON_HOOKS${PYTHONPATH:+:$PYTHONPATH}" ;;
    esac
    # The host's own pytest would not see the packages that setup installed.
    [ "$tool" = pytest ] && [ -n "$VIRTUAL_ENV" ] && exec python -m pytest "$@"
    ;;
esac
exec "$tool" $early "$@"
