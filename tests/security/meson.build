security_test = executable(
  'security_test',
  'security_test.cpp',
  dependencies: test_dep,
  override_options: 'optimization=0',
)
test('security_plain_server', security_test, args: '--gtest_filter=PlainServer.*', timeout: 300)

# Each server runs part of the contract suite, and then its own tests. The long form widens the part.
both = 'part=$2; [ -z "$HBDAO_TEST_LONG" ] || part=$(echo "$2" | sed s/Scan//g); '
both += '"$1" --gtest_filter="$part" && "$3" --gtest_filter="$4"'
scans = '*Scan*/hbase:*Scan*/thrift'
secure_servers = {
  'tls': [['--tls'], '*/hbase', 'TlsServer.*'],
  'authentication': [['--kerberos', 'authentication', '--gateway'], scans, 'KerberosServer.*'],
  'integrity': [['--kerberos', 'integrity', '--gateway'], scans, 'KerberosServer.*:WrappingServer.*'],
  'privacy': [['--kerberos', 'privacy', '--gateway'], '*/hbase:*/thrift', 'KerberosServer.*:WrappingServer.*'],
  'tls_and_kerberos': [['--tls', '--kerberos', 'integrity'], '*Scan*/hbase', 'TlsServer.*'],
}
foreach name, server : secure_servers
  test(
    'security_' + name,
    with_hbase,
    args: [server[0], '--', 'sh', '-c', both, '-', contract_test, server[1], security_test, server[2]],
    timeout: 900,
    priority: 1,
  )
endforeach
