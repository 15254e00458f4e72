# shellcheck shell=bash
# shellcheck disable=SC2154  # Part of state.sh, which sets the variables.
# HBase's configuration. Each *_settings function prints NAME=VALUE lines and comments.

# write_xml FILE < SETTINGS
write_xml() {
  {
    echo '<?xml version="1.0"?>'
    echo '<configuration>'
    sed -nE 's/&/\&amp;/g; s/</\&lt;/g
      s|^([^#=]+)=(.*)|  <property><name>\1</name><value>\2</value></property>|p'
    echo '</configuration>'
  } >"$1"
}

# write_site FOLDER ROLE < SETTINGS: adds what any server, gateway or client needs to connect.
write_site() {
  mkdir -p "$1"
  {
    cat
    echo hbase.zookeeper.quorum=127.0.0.1
    echo "hbase.zookeeper.property.clientPort=$zookeeper_port"
    echo zookeeper.znode.parent=/hbase
    if $tls; then tls_settings "$2"; fi
    if [[ $kerberos ]]; then kerberos_settings "$2"; fi
  } | write_xml "$1/hbase-site.xml"
  if [[ $kerberos ]]; then hadoop_kerberos_settings "$2" | write_xml "$1/core-site.xml"; fi
}

server_settings() {
  cat <<END
hbase.cluster.distributed=$cluster
hbase.coprocessor.user.region.classes=org.apache.hadoop.hbase.coprocessor.AggregateImplementation

# Data goes to the local file system.
hbase.rootdir=file://$state/data/root
hbase.tmp.dir=$state/data/tmp
hadoop.tmp.dir=$state/data/tmp
hbase.zookeeper.property.dataDir=$state/data/zookeeper
hbase.unsafe.stream.capability.enforce=false
hbase.wal.provider=filesystem

# Every port is on loopback, and the web pages are off.
hbase.zookeeper.property.clientPortAddress=127.0.0.1
hbase.master.hostname=localhost
hbase.master.ipc.address=127.0.0.1
hbase.master.port=$master_port
hbase.master.info.port=-1
hbase.unsafe.regionserver.hostname=localhost
hbase.regionserver.ipc.address=127.0.0.1
hbase.regionserver.port=\${hbdao.regionserver.port}
hbase.regionserver.info.port=-1

# A compiler that starves a one-JVM server must not end its session.
zookeeper.session.timeout.localHBaseCluster=120000
# A region can split again only once its parent's compacted files are discharged.
hbase.hfile.compaction.discharger.interval=500
END
  # Tests leave many small regions, and each would hold 2 MB of heap. Benchmarks keep the default.
  if [[ -z ${HBDAO_JVM_TUNING:-} ]]; then echo hbase.hregion.memstore.mslab.enabled=false; fi
  if ((hbase_minor < 4)); then echo hbase.regionserver.hostname=localhost; fi
  if $cluster; then cluster_settings; fi
}

cluster_settings() {
  cat <<END
# Without checksum files, whatever a killed server had synced to its log is readable.
fs.file.impl=org.apache.hadoop.fs.RawLocalFileSystem

# Deaths are noticed, and scanners expire, within a test's patience.
zookeeper.session.timeout=4000
hbase.client.scanner.timeout.period=3000
hbase.regionserver.msginterval=500
hbase.server.thread.wakefrequency=500

# A master that restarts does not wait for a dead region server.
hbase.master.wait.on.regionservers.mintostart=1
hbase.master.wait.on.regionservers.maxtostart=2
END
}

zookeeper_settings() {
  cat <<END
clientPortAddress=127.0.0.1
clientPort=$zookeeper_port
dataDir=$state/data/zookeeper
admin.enableServer=false
maxClientCnxns=0
tickTime=500
maxSessionTimeout=60000
# A busy disk must not stall it for a whole session.
forceSync=no
END
}
