#!/usr/bin/env bash
# with_slurm.sh COMMAND...: run a command beside a one-node Slurm cluster that has one pretend GPU.
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# It all happens in new namespaces: the only network is loopback, and the daemons end with the command.
set -euo pipefail

if [[ $$ != 1 ]]; then
    exec unshare --net --uts --mount --pid --mount-proc --kill-child bash "${BASH_SOURCE[0]}" "$@"
fi

hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo refuses IPv4 when 127.0.0.1 is the only address
state=/etc/slurm
mount -t tmpfs -o mode=755 tmpfs $state
mkdir $state/controller $state/node

cat >$state/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
MinJobAge=3600
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 Gres=gpu:1
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
echo "Name=gpu File=/dev/null" >$state/gres.conf

/usr/sbin/mungekey --create --keyfile $state/munge.key
/usr/sbin/munged --force --key-file $state/munge.key --socket $state/munge.socket \
    --pid-file $state/munge.pid --log-file $state/munge.log --seed-file $state/munge.seed
/usr/sbin/slurmctld
/usr/sbin/slurmd

for _ in {1..60}; do
    if [[ $(sinfo --noheader --format %t) == idle ]]; then
        "$@"
        exit
    fi
    sleep 0.5
done
tail $state/*.log >&2
exit 1
