import com.flipkart.hbaseobjectmapper.AbstractHBDAO;
import com.flipkart.hbaseobjectmapper.Family;
import com.flipkart.hbaseobjectmapper.HBColumn;
import com.flipkart.hbaseobjectmapper.HBRecord;
import com.flipkart.hbaseobjectmapper.HBTable;
import com.flipkart.hbaseobjectmapper.ReactiveHBDAO;
import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AdvancedScanResultConsumer;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Two contestants that share a warm JVM: the official client used by hand, and hbase-orm on top of
 * it. harness/process.py describes the arguments and the dialogue.
 */
public final class JavaContestant {
  private static final byte[] FAMILY = Bytes.toBytes("baseinfo");
  private static final byte[] VALUE = Bytes.toBytes("V");
  private static final byte[][] COLUMNS = new byte[10][];
  private static final int GET_BATCH = 100;
  private static final int PAGE = 20;
  private static final long KEYS_PER_REGION = 100_000_000;
  private static final long SERIALS_PER_DAY = 1_000_000_000L;
  private static final long REVERSE = 40_000_000 * SERIALS_PER_DAY;

  static {
    Arrays.setAll(COLUMNS, i -> Bytes.toBytes("F" + i));
  }

  private record Record(String id, String[] fields) {}

  /**
   * One call, which gives the number of rows that it moved, or 0 when its work has run out.
   * Blocking forms finish it at once.
   */
  private interface Caller {
    CompletableFuture<Integer> call() throws Exception;
  }

  /** The record of an erased row has no fields. */
  private record Write(TableName table, Record record) {}

  private enum Style {
    THREADS,
    CALLBACKS
  }

  private record Form(Style style, int callers, Callable<Caller> newCaller) {}

  private final Connection blocking = ConnectionFactory.createConnection();
  private final AsyncConnection async = ConnectionFactory.createAsyncConnection().get();
  private final String prefix;
  private final Record[] samples;
  private final int regions;
  private final int width;
  private final int loadBatch;
  private final AtomicLong nextNumber = new AtomicLong();
  private final AtomicReference<Write> lastWrite = new AtomicReference<>();

  private Map<String, Form> forms() {
    Map<String, Form> forms = new LinkedHashMap<>();
    forms.put("get-1/blocking", new Form(Style.THREADS, 1, this::get));
    forms.put("get-1/async", new Form(Style.CALLBACKS, 1, this::getAsync));
    forms.put("get-64/blocking", new Form(Style.THREADS, 64, this::get));
    forms.put("get-64/async", new Form(Style.CALLBACKS, 64, this::getAsync));
    forms.put("get-batch/batched", new Form(Style.THREADS, 4, this::getBatch));
    forms.put("scan/blocking", new Form(Style.THREADS, 1, () -> scan(false)));
    forms.put("scan/async", new Form(Style.THREADS, 1, () -> scan(true)));
    forms.put("page/blocking", new Form(Style.THREADS, 8, this::page));
    forms.put("page/async", new Form(Style.CALLBACKS, 8, this::pageAsync));
    forms.put("page-scan/blocking", new Form(Style.THREADS, 8, this::pageByScan));
    forms.put("page-scan/async", new Form(Style.CALLBACKS, 8, this::pageByScanAsync));
    forms.put("put/blocking", new Form(Style.THREADS, 64, this::put));
    forms.put("put/async", new Form(Style.CALLBACKS, 64, this::putAsync));
    forms.put("add/blocking", new Form(Style.THREADS, 64, this::add));
    forms.put("add/async", new Form(Style.CALLBACKS, 64, this::addAsync));
    forms.put("load/batched", new Form(Style.THREADS, 1, this::load));
    forms.put("load/batched-in-4-threads", new Form(Style.THREADS, 4, this::load));
    forms.put("erase/blocking", new Form(Style.THREADS, 64, this::erase));
    forms.put("erase/async", new Form(Style.CALLBACKS, 64, this::eraseAsync));

    forms.put("hbase-orm:get-1/blocking", new Form(Style.THREADS, 1, this::ormGet));
    forms.put("hbase-orm:get-1/async", new Form(Style.CALLBACKS, 1, this::ormGetAsync));
    forms.put("hbase-orm:get-64/blocking", new Form(Style.THREADS, 64, this::ormGet));
    forms.put("hbase-orm:get-64/async", new Form(Style.CALLBACKS, 64, this::ormGetAsync));
    forms.put("hbase-orm:get-batch/batched", new Form(Style.THREADS, 4, this::ormGetBatch));
    forms.put("hbase-orm:scan/blocking", new Form(Style.THREADS, 1, () -> ormScan(false)));
    forms.put("hbase-orm:scan/async", new Form(Style.THREADS, 1, () -> ormScan(true)));
    forms.put("hbase-orm:put/blocking", new Form(Style.THREADS, 64, this::ormPut));
    forms.put("hbase-orm:put/async", new Form(Style.CALLBACKS, 64, this::ormPutAsync));
    forms.put("hbase-orm:load/batched", new Form(Style.THREADS, 1, this::ormLoad));
    forms.put("hbase-orm:load/batched-in-4-threads", new Form(Style.THREADS, 4, this::ormLoad));
    return forms;
  }

  private Caller get() throws IOException {
    Table table = blocking.getTable(table("READ_RECORD"));
    return () -> {
      int number = anyNumber();
      return done(checked(table.get(getOf(number)), number));
    };
  }

  private Caller getAsync() throws IOException {
    var table = async.getTable(table("READ_RECORD"));
    return () -> {
      int number = anyNumber();
      return table.get(getOf(number)).thenApply(row -> checked(row, number));
    };
  }

  private Caller getBatch() throws IOException {
    Table table = blocking.getTable(table("READ_RECORD"));
    return () -> {
      int[] numbers = ThreadLocalRandom.current().ints(GET_BATCH, 0, samples.length).toArray();
      Result[] rows = table.get(Arrays.stream(numbers).mapToObj(this::getOf).toList());
      for (int i = 0; i < GET_BATCH; i++) {
        checked(rows[i], numbers[i]);
      }
      return done(GET_BATCH);
    };
  }

  /** The default read type cuts the first reply short, and reopens the files as streams. */
  private static Scan wholeScan() {
    return new Scan().setReadType(Scan.ReadType.PREAD);
  }

  private Caller scan(boolean prefetch) throws IOException {
    TableName name = table("READ_RECORD");
    Table table = blocking.getTable(name);
    return () -> {
      int count = 0;
      try (ResultScanner rows =
          prefetch ? async.getTable(name).getScanner(wholeScan()) : table.getScanner(wholeScan())) {
        for (Result row : rows) {
          checked(row, count++);
        }
      }
      require(count == samples.length, "the scan missed rows");
      return done(count);
    };
  }

  /** Walks the pages from the newest to the oldest, again and again. */
  private final class Pager {
    private byte[] after = new byte[0];
    private int seen = 0;

    Scan nextEntries() {
      return new Scan().withStartRow(after, false).setLimit(PAGE).setReadType(Scan.ReadType.PREAD);
    }

    List<Get> getsOf(Iterable<Result> entries) {
      List<Get> gets = new ArrayList<>(PAGE);
      for (Result entry : entries) {
        gets.add(new Get(entry.value()));
        after = entry.getRow();
      }
      return gets;
    }

    Scan nextRows() {
      return nextEntries().setReversed(true);
    }

    int finishScan(List<Result> rows) {
      after = rows.get(rows.size() - 1).getRow();
      return finish(rows);
    }

    int finish(List<Result> rows) {
      require(rows.size() == Math.min(PAGE, samples.length - seen), "a page has the wrong size");
      for (Result row : rows) {
        checked(row, samples.length - ++seen);
      }
      if (seen == samples.length) {
        after = new byte[0];
        seen = 0;
      }
      return rows.size();
    }
  }

  private Caller page() throws IOException {
    Table table = blocking.getTable(table("PAGE"));
    Table index = blocking.getTable(table("PAGE_NEWEST"));
    Pager pager = new Pager();
    return () -> {
      try (ResultScanner entries = index.getScanner(pager.nextEntries())) {
        return done(pager.finish(Arrays.asList(table.get(pager.getsOf(entries)))));
      }
    };
  }

  private Caller pageAsync() throws IOException {
    var table = async.getTable(table("PAGE"));
    var index = async.getTable(table("PAGE_NEWEST"));
    Pager pager = new Pager();
    return () ->
        index
            .scanAll(pager.nextEntries())
            .thenCompose(entries -> table.getAll(pager.getsOf(entries)))
            .thenApply(pager::finish);
  }

  private Caller pageByScan() throws IOException {
    Table table = blocking.getTable(table("PAGE"));
    Pager pager = new Pager();
    return () -> {
      try (ResultScanner rows = table.getScanner(pager.nextRows())) {
        return done(pager.finishScan(Arrays.asList(rows.next(PAGE))));
      }
    };
  }

  private Caller pageByScanAsync() throws IOException {
    var table = async.getTable(table("PAGE"));
    Pager pager = new Pager();
    return () -> table.scanAll(pager.nextRows()).thenApply(pager::finishScan);
  }

  private Caller put() throws IOException {
    Table table = blocking.getTable(table("JAVA_PUT_RECORD"));
    return () -> {
      Record record = fresh();
      table.put(encode(record));
      return done(written(table.getName(), record));
    };
  }

  private Caller putAsync() throws IOException {
    var table = async.getTable(table("JAVA_PUT_RECORD"));
    return () -> {
      Record record = fresh();
      return table.put(encode(record)).thenApply(none -> written(table.getName(), record));
    };
  }

  private Caller add() throws IOException {
    Table serials = blocking.getTable(table("JAVA_SERIAL"));
    Table index = blocking.getTable(table("JAVA_ADD_NEWEST"));
    Table table = blocking.getTable(table("JAVA_ADD"));
    return () -> {
      String day = today();
      long serial = serials.incrementColumnValue(Bytes.toBytes(day), FAMILY, VALUE, 1);
      Record record = ticket(day, serial);
      index.put(entryOf(record));
      table.put(encode(record));
      return done(written(table.getName(), record));
    };
  }

  private Caller addAsync() throws IOException {
    var serials = async.getTable(table("JAVA_SERIAL"));
    var index = async.getTable(table("JAVA_ADD_NEWEST"));
    var table = async.getTable(table("JAVA_ADD"));
    return () -> {
      String day = today();
      return serials
          .incrementColumnValue(Bytes.toBytes(day), FAMILY, VALUE, 1)
          .thenApply(serial -> ticket(day, serial))
          .thenCompose(
              record ->
                  index
                      .put(entryOf(record))
                      .thenCompose(none -> table.put(encode(record)))
                      .thenApply(none -> written(table.getName(), record)));
    };
  }

  private Caller load() throws IOException {
    Table table = blocking.getTable(table("JAVA_LOAD_RECORD"));
    return () -> {
      List<Record> records = fresh(loadBatch);
      table.put(records.stream().map(JavaContestant::encode).toList());
      written(table.getName(), records.get(loadBatch - 1));
      return done(loadBatch);
    };
  }

  /** Stores one caller's rows before the clock starts. */
  private Iterator<Record> toErase(TableName name) throws IOException {
    List<Record> records = fresh(samples.length / 128 + 1);
    blocking.getTable(name).put(records.stream().map(JavaContestant::encode).toList());
    return records.stream().map(row -> new Record(row.id(), new String[COLUMNS.length])).iterator();
  }

  private Caller erase() throws IOException {
    Table table = blocking.getTable(table("JAVA_ERASE_RECORD"));
    Iterator<Record> records = toErase(table.getName());
    return () -> {
      if (!records.hasNext()) {
        return done(0);
      }
      Record record = records.next();
      table.delete(new Delete(Bytes.toBytes(record.id())));
      return done(written(table.getName(), record));
    };
  }

  private Caller eraseAsync() throws IOException {
    var table = async.getTable(table("JAVA_ERASE_RECORD"));
    Iterator<Record> records = toErase(table.getName());
    return () -> {
      if (!records.hasNext()) {
        return done(0);
      }
      Record record = records.next();
      return table
          .delete(new Delete(Bytes.toBytes(record.id())))
          .thenApply(none -> written(table.getName(), record));
    };
  }

  // hbase-orm. It has no serial keys or indexes, so it sits out the lines that need them.

  /** An annotation cannot hold the prefix, so the DAOs below choose the table. */
  @SuppressWarnings("serial")
  @HBTable(name = "RECORD", families = @Family(name = "baseinfo"))
  public static final class Mapped implements HBRecord<String> {
    private String id;
    @HBColumn(family = "baseinfo", column = "F0") private String f0;
    @HBColumn(family = "baseinfo", column = "F1") private String f1;
    @HBColumn(family = "baseinfo", column = "F2") private String f2;
    @HBColumn(family = "baseinfo", column = "F3") private String f3;
    @HBColumn(family = "baseinfo", column = "F4") private String f4;
    @HBColumn(family = "baseinfo", column = "F5") private String f5;
    @HBColumn(family = "baseinfo", column = "F6") private String f6;
    @HBColumn(family = "baseinfo", column = "F7") private String f7;
    @HBColumn(family = "baseinfo", column = "F8") private String f8;
    @HBColumn(family = "baseinfo", column = "F9") private String f9;

    public Mapped() {}

    private Mapped(Record record) {
      id = record.id();
      f0 = record.fields()[0];
      f1 = record.fields()[1];
      f2 = record.fields()[2];
      f3 = record.fields()[3];
      f4 = record.fields()[4];
      f5 = record.fields()[5];
      f6 = record.fields()[6];
      f7 = record.fields()[7];
      f8 = record.fields()[8];
      f9 = record.fields()[9];
    }

    @Override
    public String composeRowKey() {
      return id;
    }

    @Override
    public void parseRowKey(String key) {
      id = key;
    }
  }

  /** For `records`, which asks the connection for the annotation's table, not `getHBaseTable`. */
  private Connection redirected(TableName name) {
    InvocationHandler handler =
        (self, method, arguments) ->
            method.getName().equals("getTable")
                ? blocking.getTable(name)
                : method.invoke(blocking, arguments);
    Class<?>[] types = {Connection.class};
    return (Connection) Proxy.newProxyInstance(getClass().getClassLoader(), types, handler);
  }

  private AbstractHBDAO<String, Mapped> dao(TableName name) {
    return new AbstractHBDAO<String, Mapped>(redirected(name)) {
      @Override
      public Table getHBaseTable() throws IOException {
        return blocking.getTable(name);
      }
    };
  }

  private ReactiveHBDAO<String, Mapped> reactiveDao(TableName name) {
    return new ReactiveHBDAO<String, Mapped>(async) {
      @Override
      public AsyncTable<AdvancedScanResultConsumer> getHBaseTable() {
        return async.getTable(name);
      }
    };
  }

  private int checked(Mapped m, int number) {
    String[] fields = {m.f0, m.f1, m.f2, m.f3, m.f4, m.f5, m.f6, m.f7, m.f8, m.f9};
    require(Arrays.equals(fields, fieldsOf(number)), "a row has the wrong fields");
    return 1;
  }

  private Caller ormGet() {
    var dao = dao(table("READ_RECORD"));
    return () -> {
      int number = anyNumber();
      return done(checked(dao.get(samples[number].id()), number));
    };
  }

  private Caller ormGetAsync() {
    var dao = reactiveDao(table("READ_RECORD"));
    return () -> {
      int number = anyNumber();
      return dao.get(samples[number].id()).thenApply(row -> checked(row, number));
    };
  }

  private Caller ormGetBatch() {
    var dao = dao(table("READ_RECORD"));
    return () -> {
      int[] numbers = ThreadLocalRandom.current().ints(GET_BATCH, 0, samples.length).toArray();
      List<Mapped> rows = dao.get(Arrays.stream(numbers).mapToObj(n -> samples[n].id()).toList());
      for (int i = 0; i < GET_BATCH; i++) {
        checked(rows.get(i), numbers[i]);
      }
      return done(GET_BATCH);
    };
  }

  private Caller ormScan(boolean prefetch) {
    var dao = dao(table("READ_RECORD"));
    var reactive = reactiveDao(table("READ_RECORD"));
    return () -> {
      int count = 0;
      try (var rows = prefetch ? reactive.records(wholeScan()) : dao.records(wholeScan())) {
        for (Mapped row : rows) {
          checked(row, count++);
        }
      }
      require(count == samples.length, "the scan missed rows");
      return done(count);
    };
  }

  private Caller ormPut() {
    TableName name = table("ORM_PUT_RECORD");
    var dao = dao(name);
    return () -> {
      Record record = fresh();
      dao.persist(new Mapped(record));
      return done(written(name, record));
    };
  }

  private Caller ormPutAsync() {
    TableName name = table("ORM_PUT_RECORD");
    var dao = reactiveDao(name);
    return () -> {
      Record record = fresh();
      return dao.persist(new Mapped(record)).thenApply(key -> written(name, record));
    };
  }

  private Caller ormLoad() {
    TableName name = table("ORM_LOAD_RECORD");
    var dao = dao(name);
    return () -> {
      List<Record> records = fresh(loadBatch);
      dao.persist(records.stream().map(Mapped::new).toList());
      written(name, records.get(loadBatch - 1));
      return done(loadBatch);
    };
  }

  // Rows. They match those of setup.hpp.

  private TableName table(String name) {
    return TableName.valueOf(prefix + name);
  }

  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(width - digits.length()) + digits;
  }

  private String fitted(String value) {
    return width == 0 ? value : (".".repeat(width) + value).substring(value.length());
  }

  private Record sample(int number) {
    String[] fields = new String[COLUMNS.length];
    Arrays.setAll(fields, i -> fitted("value-" + i + "-" + number));
    return new Record("R" + padded(number, 10), fields);
  }

  private String[] fieldsOf(long number) {
    return samples[(int) (number % samples.length)].fields();
  }

  private Record fresh() {
    long number = nextNumber.getAndIncrement();
    long scattered = number % regions * KEYS_PER_REGION + number;
    return new Record("R" + padded(scattered, 10), fieldsOf(number));
  }

  private List<Record> fresh(int count) {
    return IntStream.range(0, count).mapToObj(i -> fresh()).toList();
  }

  private Record ticket(String day, long serial) {
    return new Record("T" + day + padded(serial, 9), fieldsOf(serial - 1));
  }

  private static String today() {
    return LocalDate.now(ZoneOffset.UTC).format(DateTimeFormatter.BASIC_ISO_DATE);
  }

  private int anyNumber() {
    return ThreadLocalRandom.current().nextInt(samples.length);
  }

  private Get getOf(int number) {
    return new Get(Bytes.toBytes(samples[number].id()));
  }

  private static Put encode(Record record) {
    Put put = new Put(Bytes.toBytes(record.id()), true);
    for (int i = 0; i < COLUMNS.length; i++) {
      put.addColumn(FAMILY, COLUMNS[i], Bytes.toBytes(record.fields()[i]));
    }
    return put;
  }

  private static Put entryOf(Record record) {
    String reversed = "T" + (REVERSE - Long.parseLong(record.id().substring(1)));
    return new Put(Bytes.toBytes(reversed), true)
        .addColumn(FAMILY, VALUE, Bytes.toBytes(record.id()));
  }

  /** Takes a field's position from its qualifier's digit, which is quicker than getValue. */
  private static Record decode(Result row) {
    String[] fields = new String[COLUMNS.length];
    for (Cell cell : row.rawCells()) {
      fields[cell.getQualifierArray()[cell.getQualifierOffset() + 1] - '0'] =
          Bytes.toString(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    }
    return new Record(Bytes.toString(row.getRow()), fields);
  }

  private int checked(Result row, int number) {
    require(Arrays.equals(decode(row).fields(), fieldsOf(number)), "a row has the wrong fields");
    return 1;
  }

  private int written(TableName table, Record record) {
    lastWrite.lazySet(new Write(table, record));
    return 1;
  }

  private void checkLastWrite() throws IOException {
    var write = lastWrite.getAndSet(null);
    if (write != null) {
      Record record = write.record();
      Result row = blocking.getTable(write.table()).get(new Get(Bytes.toBytes(record.id())));
      require(Arrays.equals(decode(row).fields(), record.fields()), "a write was lost");
    }
  }

  // Timing.

  private static CompletableFuture<Integer> done(int rows) {
    return CompletableFuture.completedFuture(rows);
  }

  private static void require(boolean condition, String complaint) {
    if (!condition) {
      throw new IllegalStateException(complaint);
    }
  }

  /** Calls again whenever a call ends, until the deadline. Calls never overlap, so no lock. */
  private static final class Loop {
    final CompletableFuture<Void> end = new CompletableFuture<>();
    final LongStream.Builder latencies = LongStream.builder();
    long rows = 0;

    private final Caller caller;
    private final long deadline;
    private long started;

    Loop(Caller caller, long deadline) {
      this.caller = caller;
      this.deadline = deadline;
    }

    void start() {
      started = System.nanoTime();
      goOn(null);
    }

    private void goOn(CompletableFuture<Integer> ended) {
      try {
        var call = ended == null ? caller.call() : ended;
        for (; call.isDone(); call = caller.call()) {
          if (!count(call.get())) {
            end.complete(null);
            return;
          }
        }
        var pending = call;
        pending.whenComplete((moved, failure) -> goOn(pending));
      } catch (Exception failure) {
        end.completeExceptionally(failure);
      }
    }

    private boolean count(int moved) {
      if (moved == 0) {
        return false;
      }
      long now = System.nanoTime();
      rows += moved;
      latencies.add(now - started);
      started = now;
      return now < deadline;
    }
  }

  private static String time(Style style, List<Caller> callers, double seconds) {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long cpuStart = system.getProcessCpuTime();
    long start = System.nanoTime();
    long deadline = start + (long) (seconds * 1e9);
    List<Loop> loops = callers.stream().map(caller -> new Loop(caller, deadline)).toList();
    for (Loop loop : loops) {
      if (style == Style.THREADS) {
        new Thread(loop::start).start();
      } else {
        loop.start();
      }
    }
    loops.forEach(loop -> loop.end.join());
    double elapsed = (System.nanoTime() - start) / 1e9;
    double cpu = (system.getProcessCpuTime() - cpuStart) / 1e9;

    long rows = loops.stream().mapToLong(loop -> loop.rows).sum();
    long[] all = loops.stream().flatMapToLong(loop -> loop.latencies.build()).sorted().toArray();
    return rows + " " + elapsed + " " + cpu + " " + all[(int) (all.length * 99L / 100)] / 1e9;
  }

  private JavaContestant(String[] arguments) throws Exception {
    prefix = arguments[1];
    samples = new Record[Integer.parseInt(arguments[2])];
    regions = Integer.parseInt(arguments[3]);
    int rowBytes = Integer.parseInt(arguments[4]);
    width = rowBytes / COLUMNS.length;
    loadBatch = Math.max(1, Math.min(2_000, 16_000_000 / Math.max(rowBytes, 1)));
    Arrays.setAll(samples, this::sample);
  }

  private void serve() throws Exception {
    Map<String, Form> forms = forms();
    System.out.println(String.join(" ", forms.keySet()));
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String name; (name = input.readLine()) != null; ) {
      Form form = forms.get(name);
      List<Caller> callers = new ArrayList<>();
      while (callers.size() < form.callers()) {
        callers.add(form.newCaller().call());
      }
      System.out.println("ready");

      String seconds = input.readLine();
      if (seconds == null) {
        return;
      }
      System.out.println(time(form.style(), callers, Double.parseDouble(seconds)));
      checkLastWrite();
      System.out.println("checked");
    }
  }

  public static void main(String[] arguments) {
    // The client's threads would keep the process alive after main.
    try {
      // Without arguments, it is run only to be fetched and compiled.
      if (arguments.length > 0) {
        new JavaContestant(arguments).serve();
      }
      System.exit(0);
    } catch (Exception failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }
}
