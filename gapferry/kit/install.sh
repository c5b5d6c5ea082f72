#!/bin/sh
# Runs install.py with the kit's own Python, and takes the same options. 用安装包自带的 Python 运行 install.py，选项相同。
set -eu
umask 022

refuse() {
    printf '%s\n' "$@" >&2
    exit 1
}

kit=$(dirname -- "$0") prefix=/opt/gapferry previous= checksum=
for word in "$@"; do
    case $previous in --prefix) prefix=$word ;; --checksum) checksum=$word ;; esac
    case $word in
    --prefix=*) prefix=${word#*=} ;;
    --checksum=*) checksum=${word#*=} ;;
    -h | --help)
        echo "sh install.sh [--checksum DIGITS] [--prefix FOLDER] [--home FOLDER] [--backup-to FOLDER]"
        echo "See 参见 $kit/manual/docs/install.html"
        exit
        ;;
    esac
    previous=$word
done

# Programs can run from the prefix. From the stick and from /tmp, they often cannot.
mkdir -p -- "$prefix" && start=$(mktemp -d -- "$prefix/.starting-XXXXXX") ||
    refuse "Cannot write to $prefix. Use sudo, or give another --prefix." "无法写入 $prefix。请使用 sudo，或另选 --prefix。"
trap 'rm -rf -- "$start"' EXIT
trap 'exit 1' HUP INT TERM

damaged() {
    refuse "'$1' is missing or changed, or the disk is full. Copy the kit again." \
        "'$1' 缺失、被改动，或磁盘已满。请重新复制安装包。"
}

# The copies are what is checked and used, whatever the stick does next.
for name in SHA256SUMS python.tar.gz install.py; do
    [ -f "$kit/$name" ] && cat -- "$kit/$name" >"$start/$name" || damaged "$name"
done

# Nothing is unpacked until the paper, or the key of the installed program, has vouched for the list.
if [ -z "$checksum" ] && "$prefix/bin/gapferry" --version >/dev/null 2>&1; then
    said=$("$prefix/bin/gapferry" kit verify "$kit") || exit 1
    checksum=$(printf %s "$said" | tr -cd 0-9a-f | tail -c 32)
elif [ -z "$checksum" ] && [ -t 0 ]; then
    printf %s "The checksum, from the paper 请输入纸上的校验码: " >&2
    read -r checksum || :
    set -- --typed="$checksum" "$@"
fi
[ "$(printf %s "$checksum" | tr A-F a-f | tr -cd 0-9a-f)" = "$(sha256sum <"$start/SHA256SUMS" | cut -c 1-32)" ] ||
    refuse 'Give --checksum, as `kit build` printed it. If it was typed rightly, the kit is altered.' \
        '请用 --checksum 给出 `kit build` 显示的校验码。若输入无误，则安装包已被改动。'
for name in python.tar.gz install.py; do
    grep -qxF -- "$(cd -- "$start" && sha256sum "$name")" "$start/SHA256SUMS" || damaged "$name"
done

tar -xzf - -C "$start" <"$start/python.tar.gz" ||
    refuse "Check the free space in $prefix." "请检查 $prefix 的剩余空间。"
"$start/bin/python" -I -B -c '' 2>/dev/null ||
    refuse "The kit's Python does not run here. Check that --target suited $(uname -m), and that $prefix allows programs." \
        "安装包中的 Python 无法在本机运行。请确认制作时的 --target 适用于 $(uname -m)，且 $prefix 允许运行程序。"
"$start/bin/python" -I -B "$start/install.py" --kit "$kit" "$@"
