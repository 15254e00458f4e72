# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts that source this file use its variables.
# HBase's jars, and the flags that its servers and clients need on Java 17.
# shellcheck source=tools/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

tools=$root/tools/hbase

# Hadoop calls Subject.getSubject, which Java 23 and later refuse, whatever the default JDK is.
jdk=${HBDAO_JAVA_HOME:-/usr/lib/jvm/java-17-openjdk-$(dpkg --print-architecture)}

digest() { sha256sum <"$1" | cut -c 1-16; }

# use_version VERSION: sets hbase_version, in Maven's spelling, and jars.
use_version() {
  [[ $1 =~ ^2\.([0-9]+)\.[0-9]+(-hadoop3)?$ ]] || fail "expected a version like 2.5.8, not '$1'"
  hbase_minor=${BASH_REMATCH[1]}
  hbase_version=$1
  if ((hbase_minor >= 5)); then hbase_version=${1%-hadoop3}-hadoop3; fi
  jars=$cache/hbase-$hbase_version-$(digest "$tools/pom.xml")
}
use_version "${HBDAO_HBASE_VERSION:-2.6.1}"

download_jars() {
  echo "Fetching the jars of HBase $hbase_version"
  mvn --batch-mode --quiet --file "$tools/pom.xml" "-Dhbase.version=$hbase_version" \
    "-Dhbase.release=${hbase_version%-hadoop3}" dependency:copy-dependencies \
    -DexcludeArtifactIds=slf4j-reload4j,slf4j-log4j12 "-DoutputDirectory=$1"
}

jvm_flags=(
  --add-opens=java.base/{java.nio,sun.nio.ch,java.lang,java.lang.reflect}"=ALL-UNNAMED"
  --add-opens=java.base/{jdk.internal.ref,java.util,java.util.concurrent}"=ALL-UNNAMED"
  --add-opens=java.base/{java.io,java.net}"=ALL-UNNAMED"
  --add-exports={java.base/jdk.internal.misc,java.security.jgss/sun.security.krb5}"=ALL-UNNAMED"
  -Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true
  -Djava.net.preferIPv4Stack=true
)

# use_jvm HEAP CLASS_PATH: sets the array jvm to a command that lacks only its main class.
use_jvm() {
  local tuning
  [[ -x $jdk/bin/java ]] || fail "HBase needs Java 17: run ./dev setup, or set HBDAO_JAVA_HOME"
  # The default starts quickly on few cores. A JVM that lives long repays the full JIT, level 4.
  local usual="-Xmx$1 -XX:TieredStopAtLevel=${HBDAO_JIT_LEVEL:-1} -XX:+UseSerialGC"
  read -ra tuning <<<"${HBDAO_JVM_TUNING:-$usual}"
  jvm=("$jdk/bin/java" "${jvm_flags[@]}" "${tuning[@]}" -cp "$2:$jars/*")
}
