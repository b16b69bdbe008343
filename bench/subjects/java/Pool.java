// SPDX-License-Identifier: MIT
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** The executor and its ledger; the counterpart of an adapter and fixture.h. */
final class Pool {
	static final int UNBOUNDED = Integer.MAX_VALUE;
	/** A JVM measures one kind of pool, so that the compiler leaves out the other. */
	static final boolean FORK_JOIN = Boolean.getBoolean("forkjoin");

	/** An empty task has no body. */
	private record Task(LongConsumer body, long index) implements Runnable {
		@Override
		public void run() {
			perform(body, index);
		}
	}

	/** A ForkJoinPool would wrap a Task in a second object. */
	@SuppressWarnings("serial")
	private static final class Action extends RecursiveAction {
		private final LongConsumer body;
		private final long index;

		Action(LongConsumer body, long index) {
			this.body = body;
			this.index = index;
		}

		@Override
		protected void compute() {
			perform(body, index);
		}
	}

	private static void perform(LongConsumer body, long index) {
		if (body != null)
			body.accept(index);
		Account.own().tally(Account.RAN, index + 1);
	}

	/** One of these two is null. */
	final ThreadPoolExecutor executor;
	private final ForkJoinPool forkJoin;
	final Event signalled = new Event(), held = new Event(), released = new Event();
	final Event arrived = new Event(), left = new Event();
	final LongConsumer signal = index -> signalled.post();
	final LongConsumer hold = index -> Runner.unchecked(() -> {
		held.post();
		released.await("the release of a held worker");
	});
	final Queue<Thread> workers = new ConcurrentLinkedQueue<>();
	private final Queue<Account> accounts = new ConcurrentLinkedQueue<>();

	{
		Account.own().set(Account.SENT, 0);
		Account.own().set(Account.SENT + 1, 0);
		accounts.add(Account.own());
	}

	private Pool(Function<ThreadFactory, ThreadPoolExecutor> create) {
		executor = create.apply(this::newWorker);
		forkJoin = null;
	}

	/** In the asynchronous mode, which is the one for tasks that are never joined. */
	private Pool(int parallelism) {
		executor = null;
		forkJoin = new ForkJoinPool(parallelism, pool -> {
			Account.ForkJoinWorker worker = new Account.ForkJoinWorker(pool);

			workers.add(worker);
			accounts.add(worker.account);
			return worker;
		}, null, true);
	}

	/** A submit to a full queue blocks in the rejection handler, which is the usual idiom. */
	Pool(int core, int max, long keepAlive, int capacity) {
		this(threads -> new ThreadPoolExecutor(core, max, keepAlive, TimeUnit.NANOSECONDS,
			new LinkedBlockingQueue<>(capacity), threads,
			(task, full) -> Runner.unchecked(() -> full.getQueue().put(task))));
	}

	/** A pool with all its workers started. */
	static Pool open(int workers, int capacity) throws InterruptedException {
		if (FORK_JOIN)
			return new Pool(workers).start(workers);
		return new Pool(workers, workers, 60 * Case.SEC, capacity).start(workers);
	}

	/** The same with timers. */
	static Pool openScheduled(int workers) throws InterruptedException {
		return new Pool(threads -> new ScheduledThreadPoolExecutor(workers, threads)).start(workers);
	}

	private Pool start(int count) throws InterruptedException {
		hold(count);
		release(count);
		settle();
		return this;
	}

	private Thread newWorker(Runnable loop) {
		Runner worker = new Runner(() -> {
			arrived.post();
			loop.run();
			left.post();
		});

		workers.add(worker);
		accounts.add(worker.account);
		return worker;
	}

	Runner launchSender(Runner.Action action) {
		Runner sender = new Runner(action);

		accounts.add(sender.account);
		sender.start();
		return sender;
	}

	static LongConsumer lasting(long ns) {
		return ns == 0 ? null : index -> {
			for (long end = System.nanoTime() + ns; System.nanoTime() < end;)
				continue;
		};
	}

	void send(LongConsumer body, long first, long count) {
		Account own = Account.own();

		for (long i = first; i < first + count; i++) {
			own.tally(Account.SENT, i + 1);
			if (FORK_JOIN)
				forkJoin.execute(new Action(body, i));
			else
				executor.execute(new Task(body, i));
		}
	}

	void schedule(LongConsumer body, long index, long delay) {
		Account.own().tally(Account.SENT, index + 1);
		((ScheduledThreadPoolExecutor) executor).schedule(new Task(body, index), delay, TimeUnit.NANOSECONDS);
	}

	void hold(int count) throws InterruptedException {
		send(hold, 0, count);
		for (int i = 0; i < count; i++)
			held.await("a worker to take a task");
	}

	void release(int count) {
		for (int i = 0; i < count; i++)
			released.post();
	}

	/** In the order that keeps core at most max. */
	void setThreads(int count) {
		if (count > executor.getMaximumPoolSize()) {
			executor.setMaximumPoolSize(count);
			executor.setCorePoolSize(count);
		} else {
			executor.setCorePoolSize(count);
			executor.setMaximumPoolSize(count);
		}
	}

	private long total(int index) {
		long total = 0;

		for (Account account : accounts)
			total += account.get(index);
		return total;
	}

	long pending() {
		return -total(Account.RAN) + total(Account.SENT);
	}

	/** Waits for every task, and fails unless each ran once. */
	void settle() {
		long before = 0, deadline = 0;

		for (long pending; (pending = pending()) > 0; before = pending) {
			if (pending != before)
				deadline = System.nanoTime() + Case.WATCHDOG;
			else if (System.nanoTime() > deadline)
				throw new IllegalStateException(pending + " tasks never ran");
			Runner.nap(50 * Case.US);
		}
		if (pending() != 0 || total(Account.SENT + 1) != total(Account.RAN + 1))
			throw new IllegalStateException("a task ran more than once");
	}

	void close() throws InterruptedException {
		ExecutorService service = FORK_JOIN ? forkJoin : executor;

		settle();
		service.shutdown();
		for (Thread worker : workers)
			worker.join();
		settle();
	}
}
