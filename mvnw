#!/bin/sh
# Runs the installed Maven if it is 3.8.7 or newer. Otherwise fetches the version pinned in .mvn/
# from Apache's archive (or from MVNW_ARCHIVE_URL, a mirror of it), checks it, and keeps it.
set -eu

fail() {
  echo "mvnw: $*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null 2>&1
}

pinned() {
  sed -n "s/^$1=//p" "$(dirname "$0")/.mvn/maven-version.properties" | tr -d '\r'
}

installed_maven_will_do() {
  has mvn && mvn -B -v 2>/dev/null |
    sed -n 's/.*Apache Maven \([0-9.]*\).*/\1/p' |
    awk -F. '$1 * 1000000 + $2 * 1000 + $3 >= 3008007 { ok = 1 } END { exit !ok }'
}

download() {
  if has curl; then
    curl -fsSL --retry 2 -o "$2" "$1"
  elif has wget; then
    wget -q --tries=3 -O "$2" "$1"
  else
    fail "install Maven 3.8.7 or newer, or curl to fetch it with"
  fi
}

sha512() {
  if has sha512sum; then sha512sum; else shasum -a 512; fi | cut -d ' ' -f 1
}

# Unpacks beside its place and then renames, so that an interrupted run leaves nothing half done.
install_maven() {
  archive=${MVNW_ARCHIVE_URL:-https://archive.apache.org/dist/maven}
  url=${archive%/}/maven-3/$version/binaries/apache-maven-$version-bin.zip
  mkdir -p "$cache"
  draft=$(mktemp -d "$cache/draft.XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  echo "mvnw: fetching $url" >&2
  download "$url" "$draft/maven.zip" ||
    fail "cannot fetch Maven; install 3.8.7 or newer, or set MVNW_ARCHIVE_URL to a mirror"
  [ "$(sha512 <"$draft/maven.zip")" = "$(pinned sha512)" ] ||
    fail "the download does not have the SHA-512 pinned in .mvn/, so it was not used"
  (cd "$draft" && "$jar" xf maven.zip)
  chmod +x "$draft/apache-maven-$version/bin/mvn"
  [ -d "$maven" ] || mv "$draft/apache-maven-$version" "$cache"
  rm -rf "$draft"
}

jar=${JAVA_HOME:+$JAVA_HOME/bin/}jar
has "$jar" || fail "no JDK found; install JDK 17 or newer, or correct JAVA_HOME"

# Maven would lint and compile the tests before running, which only delays a first look.
case " $* " in
*" spring-boot:run "*) set -- -Dquick -Dmaven.test.skip "$@" ;;
# The compiler has one thread, and is a seventh faster with this collector. The sizes spare
# it the full collections of a growing heap.
*" verify "* | *" test "*)
  export MAVEN_OPTS="${MAVEN_OPTS:--XX:+UseSerialGC -Xms1g -XX:MetaspaceSize=256m}"
  ;;
esac

if installed_maven_will_do; then
  exec mvn "$@"
fi

version=$(pinned version)
cache=$HOME/.cache/lopper
maven=$cache/apache-maven-$version
[ -d "$maven" ] || install_maven
exec "$maven/bin/mvn" "$@"
