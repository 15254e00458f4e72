# shellcheck shell=bash
# shellcheck disable=SC2034  # The scripts that source this file use its variables.
# HBase's jars, and the flags that its servers and clients need on Java 17.
# shellcheck source=tools/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

hbase_version=${HBDAO_HBASE_VERSION:-2.6.1-hadoop3}
jars=$cache/hbase-$hbase_version

download_jars() {
  echo "Fetching the jars of HBase $hbase_version"
  mvn --batch-mode --quiet --file "$root/tools/hbase/pom.xml" "-Dhbase.version=$hbase_version" \
    dependency:copy-dependencies -DexcludeArtifactIds=slf4j-reload4j,slf4j-log4j12 \
    "-DoutputDirectory=$1"
}

jvm_flags=(
  --add-opens=java.base/{java.nio,sun.nio.ch,java.lang,java.lang.reflect}"=ALL-UNNAMED"
  --add-opens=java.base/{jdk.internal.ref,java.util,java.util.concurrent}"=ALL-UNNAMED"
  --add-opens=java.base/{java.io,java.net}"=ALL-UNNAMED"
  --add-exports={java.base/jdk.internal.misc,java.security.jgss/sun.security.krb5}"=ALL-UNNAMED"
  -Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true
  -Djava.net.preferIPv4Stack=true
)

# The default starts quickly on few cores. A benchmark wants the full JIT and a larger heap.
read -ra tuning <<<"${HBDAO_JVM_TUNING:--Xmx2g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC}"
jvm_flags+=("${tuning[@]}")
