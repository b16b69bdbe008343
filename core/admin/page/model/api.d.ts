// SPDX-License-Identifier: MIT
// The server's answers, as far as the page reads them. Only the type checker sees this file.

export type Value = string | number | boolean;
export type Source = "program" | "file" | "http" | "tuner";

export interface Key {
	key: string;
	type: string;
	choices: string[];
	help: string;
}

export interface Row {
	name: string;
	state: "running" | "paused" | "stopping" | "terminated";
	alarms: { alarm: string; since: number; message: string }[];
	wait: number | null;
	timing: boolean;
	watched: boolean;
	tuner: Tuner | null;
	troubled_at: number | null;
	threads: number;
	active: number;
	max_threads: number;
	queued: number;
	parked: number;
	queue_capacity: number | null;
	rejected: number;
	dropped: number;
	thread_failures: number;
	trend?: number[];
}

export interface Webhook {
	name: string;
	format: string;
	events: string[];
	pools: string[] | null;
	state: "unused" | "ok" | "retrying" | "failing";
	error: string | null;
	retry_in: number | null;
	waiting: number;
	sent: number;
	lost: number;
}

export interface Overview {
	time: number;
	version: string;
	backend: string;
	writable: boolean;
	file: { path: string; error: string | null; warning: string | null; starts: boolean } | null;
	store: { path: string; error: string | null } | null;
	waiting: { pool: string; from: string }[];
	admin: Record<string, Value>;
	webhooks: Webhook[];
	firing: number;
	rows: Row[];
}

type Counter = "threads" | "core_threads" | "max_threads" | "peak_threads" | "active" | "blocked_workers" |
	"blocked_submitters" | "queued" | "parked" | "accepted" | "rejected" | "caller_ran" | "completed" |
	"discarded" | "cancelled" | "expired" | "abandoned" | "thread_failures";

export interface Tuner {
	mode: "steering" | "advising" | "paused";
	target_wait: number;
	decision: { threads: number; message: string } | null;
	manual: { core_threads: Value; max_threads: Value };
}

export interface Worker {
	number: number;
	tid: number;
	label: string | null;
	running_for: number | null;
}

export interface Label {
	label: string;
	completed: number;
	dropped: number;
	refused: number;
	wait_time: number;
	run_time: number;
	longest_run: number;
}

export interface Tenant {
	tenant: string;
	places: number;
	weight: number;
	recent_time: number;
}

export interface SlowLabel {
	label: string;
	run: number;
}

export interface Pool {
	name: string;
	settings: Record<string, Value>;
	sources: Record<string, Source>;
	http: Record<string, { value: Value; undo: Value; skipped: string | null } | undefined>;
	limits: Record<string, { text: string; values?: Value[]; fixed?: boolean } | undefined>;
	overflows: string[];
	stats: Record<Counter, number> & { state: string; queue_capacity: number | null };
	timing: { oldest_queued: number; wait: { p95: number | null } };
	tuner: Tuner | null;
	workers: Worker[];
	labels: Label[];
	tenants: Tenant[];
}

type Series = "threads" | "active" | "blocked_workers" | "max_threads" | "queued" | "parked" |
	"queue_capacity" | "oldest_queued" | "longest_running" | "accepted" | "completed" | "rejected" |
	"dropped" | "overflowed" | "thread_failures" | "wait_p50" | "wait_p95" | "run_p95" | "run_max";

export type Points = Record<Series, (number | null)[]> &
	{ time: number[]; span: number[]; late: number[]; alarms: string[][]; slowest: SlowLabel[][] };

export interface History {
	continues: boolean;
	cursor: string;
	kept: number;
	points: Points;
}

export interface Event {
	id: number;
	time: number;
	kind: string;
	pool: string | null;
	message: string;
	key?: string;
	old?: Value;
	new?: Value;
	source?: Source | "quota";
	client?: string;
	forwarded_for?: string;
	note?: string;
	undo?: boolean;
	applied?: boolean;
}

export interface Fault {
	field: string;
	error: string;
}
