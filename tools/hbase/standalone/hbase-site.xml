<?xml version="1.0"?>
<!-- For the server run by tools/hbase/server, which sets the hbdao.* system properties. -->
<configuration>
  <property><name>hbase.cluster.distributed</name><value>false</value></property>
  <property><name>hbase.coprocessor.user.region.classes</name><value>org.apache.hadoop.hbase.coprocessor.AggregateImplementation</value></property>

  <!-- Data goes to the local file system. -->
  <property><name>hbase.rootdir</name><value>file://${hbdao.data}/root</value></property>
  <property><name>hbase.tmp.dir</name><value>${hbdao.data}/tmp</value></property>
  <property><name>hadoop.tmp.dir</name><value>${hbdao.data}/tmp</value></property>
  <property><name>hbase.zookeeper.property.dataDir</name><value>${hbdao.data}/zookeeper</value></property>
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>

  <!-- Every port is on loopback, and the web pages are off. -->
  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPortAddress</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>${hbdao.zookeeper.port}</value></property>
  <property><name>hbase.master.hostname</name><value>localhost</value></property>
  <property><name>hbase.master.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.master.port</name><value>${hbdao.master.port}</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.unsafe.regionserver.hostname</name><value>localhost</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>127.0.0.1</value></property>
  <property><name>hbase.regionserver.port</name><value>${hbdao.regionserver.port}</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>

  <!-- A compiler that starves the server must not end its session. -->
  <property><name>zookeeper.session.timeout.localHBaseCluster</name><value>120000</value></property>
  <!-- A region can split again only once its parent's compacted files are discharged. -->
  <property><name>hbase.hfile.compaction.discharger.interval</name><value>500</value></property>
</configuration>
