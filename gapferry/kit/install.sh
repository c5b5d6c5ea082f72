#!/bin/sh
# Runs install.py with the kit's own Python, and takes the same options. 用安装包自带的 Python 运行 install.py，选项相同。
set -eu
umask 022

refuse() {
    printf '%s\n' "$@" >&2
    exit 1
}

kit=$(dirname -- "$0") prefix=/opt/gapferry previous=
for word in "$@"; do
    case $previous in --prefix) prefix=$word ;; esac
    case $word in --prefix=*) prefix=${word#*=} ;; esac
    previous=$word
done

# Programs can run from the prefix. From the stick and from /tmp, they often cannot.
mkdir -p -- "$prefix" && start=$(mktemp -d -- "$prefix/.starting-XXXXXX") ||
    refuse "Cannot write to $prefix. Use sudo, or give another --prefix." "无法写入 $prefix。请使用 sudo，或另选 --prefix。"
trap 'rm -rf -- "$start"' EXIT
trap 'exit 1' HUP INT TERM

for name in python.tar.gz install.py; do
    cat -- "$kit/$name" >"$start/$name" && grep -qxF -- "$(cd -- "$start" && sha256sum "$name")" "$kit/SHA256SUMS" ||
        refuse "'$name' is missing or changed, or the disk is full. Copy the kit again." \
            "'$name' 缺失、被改动，或磁盘已满。请重新复制安装包。"
done
tar -xzf - -C "$start" <"$start/python.tar.gz" ||
    refuse "Check the free space in $prefix." "请检查 $prefix 的剩余空间。"
"$start/bin/python" -I -B -c '' 2>/dev/null ||
    refuse "The kit's Python does not run here. Check that --target suited $(uname -m), and that $prefix allows programs." \
        "安装包中的 Python 无法在本机运行。请确认制作时的 --target 适用于 $(uname -m)，且 $prefix 允许运行程序。"
"$start/bin/python" -I -B "$start/install.py" --kit "$kit" "$@"
